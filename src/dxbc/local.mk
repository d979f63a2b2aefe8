libcore_la_SOURCES += \
	src/dxbc/assemble.c src/dxbc/assemble.h \
	src/dxbc/checksum.c src/dxbc/checksum.h \
	src/dxbc/container.c src/dxbc/container.h \
	src/dxbc/disassemble.c src/dxbc/disassemble.h \
	src/dxbc/ifce.c src/dxbc/ifce.h \
	src/dxbc/listing/comments.c \
	src/dxbc/listing/infer.c \
	src/dxbc/listing/like.c src/dxbc/listing/like.h \
	src/dxbc/listing/parse.c src/dxbc/listing/parse.h src/dxbc/listing/parse_operand.c \
	src/dxbc/listing/print.c src/dxbc/listing/print.h \
	src/dxbc/listing/renderdoc.c src/dxbc/listing/renderdoc.h \
	src/dxbc/listing/syntax.c src/dxbc/listing/syntax.h \
	src/dxbc/listing/tables.c src/dxbc/listing/tables.h \
	src/dxbc/message.h \
	src/dxbc/decoder.h src/dxbc/operands.c \
	src/dxbc/opcodes.c src/dxbc/opcodes.h \
	src/dxbc/program.c src/dxbc/program.h \
	src/dxbc/rdef.c src/dxbc/rdef.h \
	src/dxbc/signature.c src/dxbc/signature.h \
	src/dxbc/tokens.h \
	src/dxbc/write.c src/dxbc/write.h

unit_tests += tests/dxbc/assemble.test
tests_dxbc_assemble_test_SOURCES = tests/dxbc/assemble.c tests/dxbc/steps.h

unit_tests += tests/dxbc/container.test
tests_dxbc_container_test_SOURCES = tests/dxbc/container.c tests/dxbc/steps.h

unit_tests += tests/dxbc/corpus.test
tests_dxbc_corpus_test_SOURCES = tests/dxbc/corpus.c tests/dxbc/steps.h

unit_tests += tests/dxbc/program.test
tests_dxbc_program_test_SOURCES = tests/dxbc/program.c tests/dxbc/steps.h

script_tests += tests/dxbc/command.sh tests/dxbc/like.mjs tests/dxbc/microsoft.mjs
