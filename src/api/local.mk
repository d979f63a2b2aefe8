libcore_la_SOURCES += src/api/api.h src/api/context.c src/api/options.c
