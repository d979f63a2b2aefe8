libcore_la_SOURCES += \
	src/ir/builder.h \
	src/ir/interface.h \
	src/ir/ir.c src/ir/ir.h \
	src/ir/ops.h
