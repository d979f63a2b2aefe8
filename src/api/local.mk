libcore_la_SOURCES += src/api/api.h src/api/context.c src/api/options.c src/api/reflect.c src/api/translate.c

if ENABLE_EXEC
include_HEADERS += include/dxbclift-exec.h
libcore_la_SOURCES += src/api/exec.c src/api/exec.h src/api/exec_draw.c src/api/exec_resource.c src/api/exec_run.c
endif
