dxbc_lift_SOURCES += src/cli/assemble.c src/cli/cli.h src/cli/file.c src/cli/main.c src/cli/message.c
