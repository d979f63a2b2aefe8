libcore_la_SOURCES += \
	src/pass/stage/buffers.c \
	src/pass/stage/list.c \
	src/pass/stage/patches.c \
	src/pass/stage/pattern.c \
	src/pass/stage/pattern.h \
	src/pass/stage/plan.h \
	src/pass/stage/stage.h \
	src/pass/stage/tessellation.h \
	src/pass/stage/tessellator.c \
	src/pass/stage/threads.c
