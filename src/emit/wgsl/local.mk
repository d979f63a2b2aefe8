libcore_la_SOURCES += \
	src/emit/wgsl/format.c src/emit/wgsl/format.h \
	src/emit/wgsl/layout.c src/emit/wgsl/layout.h \
	src/emit/wgsl/wgsl.h
