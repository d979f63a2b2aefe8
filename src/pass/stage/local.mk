libcore_la_SOURCES += \
	src/pass/stage/buffers.c \
	src/pass/stage/list.c \
	src/pass/stage/plan.h \
	src/pass/stage/stage.h \
	src/pass/stage/threads.c
