libcore_la_SOURCES += \
	src/dxbc/checksum.c src/dxbc/checksum.h \
	src/dxbc/container.c src/dxbc/container.h \
	src/dxbc/ifce.c src/dxbc/ifce.h \
	src/dxbc/opcodes.c src/dxbc/opcodes.h \
	src/dxbc/program.c src/dxbc/program.h \
	src/dxbc/rdef.c src/dxbc/rdef.h \
	src/dxbc/signature.c src/dxbc/signature.h
