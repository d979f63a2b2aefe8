if ENABLE_EXEC
libcore_la_SOURCES += \
	src/exec/reference/access.c \
	src/exec/reference/arithmetic.c \
	src/exec/reference/dice.c src/exec/reference/dice.h \
	src/exec/reference/double.c \
	src/exec/reference/flow.c \
	src/exec/reference/habits.c src/exec/reference/habits.h \
	src/exec/reference/memory.c src/exec/reference/memory.h \
	src/exec/reference/operand.c \
	src/exec/reference/quad.c \
	src/exec/reference/query.c \
	src/exec/reference/recipe.c \
	src/exec/reference/reference.h \
	src/exec/reference/report.c src/exec/reference/report.h \
	src/exec/reference/shader.c src/exec/reference/shader.h \
	src/exec/reference/stages.c \
	src/exec/reference/thread.h \
	src/exec/reference/trial.c src/exec/reference/trial.h \
	src/exec/reference/verify.c src/exec/reference/verify.h

unit_tests += tests/exec/opcodes.test tests/exec/search.test tests/exec/vectors.test
tests_exec_opcodes_test_SOURCES = tests/exec/opcodes.c tests/exec/engines.c tests/exec/engines.h
tests_exec_search_test_SOURCES = tests/exec/search.c
tests_exec_vectors_test_SOURCES = tests/exec/vectors.c tests/exec/engines.c tests/exec/engines.h
tests_exec_vectors_test_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_exec_vectors_test_LDADD = $(LDADD) $(JANSSON_LIBS)
script_tests += tests/exec/verify.sh tests/exec/verify-corpus.sh tests/exec/verify-faults.sh
endif
EXTRA_DIST += scripts/plant-faults tests/exec/arithmetic.txt tests/exec/programs.txt
