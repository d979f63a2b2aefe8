dxbc_lift_SOURCES += src/system/starter.h src/system/library.c src/system/library.h src/system/system.h

# The files that call other projects' libraries (library.h), compiled for the command and again for its static form.
libloading_a_SOURCES = $(library_users)
libloading_a_CPPFLAGS = $(dxbc_lift_CPPFLAGS)
libloading_a_CFLAGS = $(dxbc_lift_CFLAGS)
liblinking_a_SOURCES = $(library_users)
liblinking_a_CPPFLAGS = $(dxbc_lift_CPPFLAGS)
liblinking_a_CFLAGS = $(dxbc_lift_CFLAGS)
EXTRA_LIBRARIES = libloading.a liblinking.a
CLEANFILES += $(EXTRA_LIBRARIES)
$(libloading_a_OBJECTS): config.h
if LOADS_LIBRARIES
libloading_a_CPPFLAGS += -DLOADS_LIBRARIES
dxbc_lift_LDADD += libloading.a libcore.la $(DL_LIBS)
else
dxbc_lift_LDADD += liblinking.a libcore.la $(command_libraries)
endif

# The starter (starter.h). The linker drops the objects of the commands that it hands over.
starter_dxbc_lift_SOURCES = src/cli/file.c src/cli/main.c src/system/starter.c src/system/posix.c
starter_dxbc_lift_CPPFLAGS = $(dxbc_lift_CPPFLAGS) -DIS_STARTER -DWHOLE_FOLDER='"$(pkglibexecdir)"' \
	-DWHOLE_NAME="\"$$(echo dxbc-lift | sed '$(transform)')\""
starter_dxbc_lift_CFLAGS = $(dxbc_lift_CFLAGS)
starter_dxbc_lift_LDFLAGS = $(COMMAND_LDFLAGS) -Wc,-static-pie -Wl,--gc-sections
starter_dxbc_lift_DEPENDENCIES = $(starter_dxbc_lift_LDADD)
starter_dxbc_lift_LDADD = $(filter-out %-file.$(OBJEXT) %-main.$(OBJEXT) %-posix.$(OBJEXT),$(dxbc_lift_OBJECTS)) \
	libloading.a libcore.la

script_tests += tests/cli/starter.mjs tests/cli/libraries.mjs

if WINDOWS
dxbc_lift_SOURCES += src/system/windows.h src/system/windows_files.c src/system/windows_process.c
# The stack is as large as on Linux.
dxbc_lift_LDFLAGS += -Wl,--stack,8388608
# The DLL needs no other beside it.
libdxbclift_la_LDFLAGS += -Wc,-static-libgcc
else
dxbc_lift_SOURCES += src/system/posix.c
endif
