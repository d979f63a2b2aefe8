libcore_la_SOURCES += \
	src/pass/stage/assemble.c \
	src/pass/stage/buffers.c \
	src/pass/stage/capture.c \
	src/pass/stage/geometry.c \
	src/pass/stage/geometry.h \
	src/pass/stage/list.c \
	src/pass/stage/lower.c \
	src/pass/stage/lower.h \
	src/pass/stage/pass_through.c \
	src/pass/stage/patches.c \
	src/pass/stage/pattern.c \
	src/pass/stage/pattern.h \
	src/pass/stage/plan.h \
	src/pass/stage/scan.c \
	src/pass/stage/stage.h \
	src/pass/stage/tessellation.h \
	src/pass/stage/tessellator.c \
	src/pass/stage/threads.c \
	src/pass/stage/vertex.c

unit_tests += tests/pass/plan.test
tests_pass_plan_test_SOURCES = tests/pass/plan.c
