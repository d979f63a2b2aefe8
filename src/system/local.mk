dxbc_lift_SOURCES += src/system/system.h
if WINDOWS
dxbc_lift_SOURCES += src/system/windows.h src/system/windows_files.c src/system/windows_process.c
# The stack is as large as on Linux.
dxbc_lift_LDFLAGS += -Wl,--stack,8388608
# The DLL needs no other beside it.
libdxbclift_la_LDFLAGS += -Wc,-static-libgcc
else
dxbc_lift_SOURCES += src/system/posix.c
endif
