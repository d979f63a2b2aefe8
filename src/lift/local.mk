libcore_la_SOURCES += \
	src/lift/budget.c src/lift/budget.h \
	src/lift/bytes.c src/lift/bytes.h \
	src/lift/derivatives.c src/lift/derivatives.h \
	src/lift/extent.c src/lift/extent.h \
	src/lift/flow.c src/lift/flow.h \
	src/lift/front_end.c src/lift/front_end.h \
	src/lift/groups.c \
	src/lift/guards.c src/lift/guards.h \
	src/lift/instancing.c \
	src/lift/join.c \
	src/lift/known.h \
	src/lift/known_classes.c \
	src/lift/known_constants.c \
	src/lift/layouts.c src/lift/layouts.h \
	src/lift/lifter.c src/lift/lifter.h \
	src/lift/memory.c src/lift/memory.h \
	src/lift/names.c \
	src/lift/packed_members.c \
	src/lift/queries.c src/lift/queries.h \
	src/lift/registers.c src/lift/registers.h \
	src/lift/resources.c src/lift/resources.h \
	src/lift/sized.c src/lift/sized.h \
	src/lift/vectors.c src/lift/vectors.h \
	src/lift/varyings.c src/lift/varyings.h \
	src/lift/dxil/arithmetic.c \
	src/lift/dxil/buffers.c \
	src/lift/dxil/conversions.c \
	src/lift/dxil/elementary.c \
	src/lift/dxil/flow.c \
	src/lift/dxil/front_end.c \
	src/lift/dxil/handles.c \
	src/lift/dxil/io.c \
	src/lift/dxil/packed.c \
	src/lift/dxil/pointers.c \
	src/lift/dxil/rules.c \
	src/lift/dxil/rules.h \
	src/lift/dxil/sm6.h \
	src/lift/dxil/textures.c \
	src/lift/dxil/triangles.c \
	src/lift/dxil/waves.c \
	src/lift/dxil/values.c \
	src/lift/sm1/arithmetic.c \
	src/lift/sm1/constants.c \
	src/lift/sm1/front_end.c \
	src/lift/sm1/lift.c \
	src/lift/sm1/locations.c \
	src/lift/sm1/metadata.c \
	src/lift/sm1/operands.c \
	src/lift/sm1/samplers.c \
	src/lift/sm1/scan.c \
	src/lift/sm1/sm1.h \
	src/lift/sm1/state.c \
	src/lift/sm1/textures.c \
	src/lift/sm1/varyings.c \
	src/lift/sm4/arithmetic.c \
	src/lift/sm4/arrays.c \
	src/lift/sm4/calls.c \
	src/lift/sm4/declarations.c \
	src/lift/sm4/derivatives.c \
	src/lift/sm4/destinations.c \
	src/lift/sm4/doubles.c \
	src/lift/sm4/flow.c src/lift/sm4/flow.h \
	src/lift/sm4/front_end.c \
	src/lift/sm4/io.c \
	src/lift/sm4/lift.c \
	src/lift/sm4/linkage.c \
	src/lift/sm4/memory.c \
	src/lift/sm4/operands.h \
	src/lift/sm4/plain.c \
	src/lift/sm4/queries.c \
	src/lift/sm4/reads.c src/lift/sm4/reads.h \
	src/lift/sm4/resources.c src/lift/sm4/resources.h \
	src/lift/sm4/rules.h \
	src/lift/sm4/scan.c \
	src/lift/sm4/sm4.h \
	src/lift/sm4/sources.c \
	src/lift/sm4/stages.c \
	src/lift/sm4/systems.c \
	src/lift/sm4/textures.c \
	src/lift/sm4/varyings.c src/lift/sm4/varyings.h

slow_tests += tests/lift/left-out.sh
script_tests += tests/lift/dxil.mjs tests/lift/layers.mjs tests/lift/pitfalls.mjs tests/lift/repairs.mjs
EXTRA_DIST += tests/lift/cases.mjs

unit_tests += tests/lift/lift.test tests/lift/metadata.test
tests_lift_lift_test_SOURCES = tests/lift/lift.c
tests_lift_metadata_test_SOURCES = tests/lift/metadata.c

unit_tests += tests/lift/runs.test
tests_lift_runs_test_SOURCES = tests/lift/runs.c

unit_tests += tests/lift/sm1.test
tests_lift_sm1_test_SOURCES = tests/lift/sm1.c

if ENABLE_EXEC
script_tests += tests/lift/vectors.mjs
endif
