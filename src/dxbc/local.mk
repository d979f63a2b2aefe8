libcore_la_SOURCES += \
	src/dxbc/assemble.c src/dxbc/assemble.h \
	src/dxbc/checksum.c src/dxbc/checksum.h \
	src/dxbc/container.c src/dxbc/container.h \
	src/dxbc/disassemble.c src/dxbc/disassemble.h \
	src/dxbc/ifce.c src/dxbc/ifce.h \
	src/dxbc/listing/comments.c \
	src/dxbc/listing/infer.c \
	src/dxbc/listing/literal.c src/dxbc/listing/literal.h \
	src/dxbc/listing/parse.c src/dxbc/listing/parse.h src/dxbc/listing/parse_operand.c \
	src/dxbc/listing/print.c src/dxbc/listing/print.h \
	src/dxbc/listing/scanner.c src/dxbc/listing/scanner.h \
	src/dxbc/listing/syntax.c src/dxbc/listing/syntax.h \
	src/dxbc/listing/tables.c src/dxbc/listing/tables.h \
	src/dxbc/message.h \
	src/dxbc/opcodes.c src/dxbc/opcodes.h \
	src/dxbc/program.c src/dxbc/program.h \
	src/dxbc/rdef.c src/dxbc/rdef.h \
	src/dxbc/signature.c src/dxbc/signature.h \
	src/dxbc/write.c src/dxbc/write.h
