if ENABLE_EXEC
libcore_la_SOURCES += src/exec/machine/machine.h
endif
