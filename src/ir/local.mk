libcore_la_SOURCES += \
	src/ir/bound.c \
	src/ir/builder.c src/ir/builder.h \
	src/ir/eval.c src/ir/eval.h \
	src/ir/finish.c src/ir/finish.h \
	src/ir/interface.h \
	src/ir/ir.c src/ir/ir.h \
	src/ir/liveness.c \
	src/ir/ops.h \
	src/ir/simplify.c src/ir/simplify.h
