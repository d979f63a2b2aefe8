libcore_la_SOURCES += \
	src/structure/dispatch.c \
	src/structure/flow.c src/structure/flow.h \
	src/structure/lower.c \
	src/structure/nest.c src/structure/nest.h \
	src/structure/tree.c src/structure/tree.h
