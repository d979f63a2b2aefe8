dxbc_lift_SOURCES += \
	src/cli/assemble.c \
	src/cli/cli.h \
	src/cli/file.c \
	src/cli/input.c \
	src/cli/main.c \
	src/cli/message.c \
	src/cli/options.c src/cli/options.h \
	src/cli/translate.c

if ENABLE_EXEC
dxbc_lift_SOURCES += src/cli/verify.c
endif
