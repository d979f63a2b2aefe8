# To add a benchmark, add a phony target to `benchmarks`. They run one after another, so none disturbs another.
.PHONY: bench bench-translate bench-dxil
bench:
	@for benchmark in $(benchmarks); do $(MAKE) $(AM_MAKEFLAGS) --no-print-directory $$benchmark || exit; done

list_bench_shaders = \
	shaders=$$DXL_SHARED/corpus; \
	if test -z "$$DXL_SHARED" || test ! -d "$$shaders"; then \
		shaders=$(top_srcdir)/data/dxbc; echo "DXL_SHARED names no corpus, so this measures the fixtures." >&2; \
	fi; \
	find "$$shaders/" -name '*.dxbc' | LC_ALL=C sort

benchmarks += bench-translate bench-dxil
EXTRA_DIST += bench/chart.mjs

if HAVE_VKD3D
# `make check` builds it too, so that it keeps compiling.
check_PROGRAMS += bench/translate
bench_translate_SOURCES = bench/measure.c bench/measure.h bench/translate.c bench/translators.c bench/translators.h
bench_translate_CPPFLAGS = $(AM_CPPFLAGS) -D_XOPEN_SOURCE=700 $(VKD3D_CFLAGS)
bench_translate_LDADD = libcore.la $(VKD3D_LIBS)

bench-translate: bench/translate$(EXEEXT)
	@$(list_bench_shaders) | bench/translate$(EXEEXT) $(BENCH_FLAGS)

# A twin has the same name up to the profile. Ours lie beside the DXIL, or among the other fixtures.
bench-dxil: bench/translate$(EXEEXT)
	@for folder in "$$DXL_SHARED/corpus-dxil" $(top_srcdir)/data/dxil; do \
		test -d "$$folder" || continue; \
		echo "The DXIL of $$folder, beside its twins in DXBC"; \
		find "$$folder/" -name '*.dxil' | LC_ALL=C sort | while read -r dxil; do \
			stem=$${dxil%.dxil}; \
			for twin in "$$stem.dxbc" "$${stem%_6_?}"_[54]_?.dxbc \
				"$(top_srcdir)/data/dxbc/$$(basename "$${stem%_6_?}")"_[54]_?.dxbc; do \
				test -f "$$twin" && printf '%s\t%s\n' "$$dxil" "$$twin" && break; \
			done; \
		done | bench/translate$(EXEEXT) $(BENCH_FLAGS) || exit; \
	done
else
bench-translate bench-dxil:
	@echo "This benchmark needs libvkd3d-shader (libvkd3d-dev): install it and run configure again." >&2; exit 1
endif

.PHONY: bench-doors
benchmarks += bench-doors
EXTRA_DIST += bench/doors.mjs
check_PROGRAMS += bench/timer
bench_timer_SOURCES = bench/measure.c bench/measure.h bench/timer.c bench/translators.h
if HAVE_VKD3D
bench_timer_SOURCES += bench/translators.c
endif
bench_timer_CPPFLAGS = $(AM_CPPFLAGS) -D_XOPEN_SOURCE=700 $(MOJOSHADER_CFLAGS) $(VKD3D_CFLAGS)
# MojoShader's header has declarations without prototypes.
bench_timer_CFLAGS = $(AM_CFLAGS) -Wno-strict-prototypes
bench_timer_LDFLAGS = -no-install
bench_timer_LDADD = libdxbclift.la $(MOJOSHADER_LIBS) $(VKD3D_LIBS) -lm

bench-doors: bench/timer$(EXEEXT) dxbc-lift$(EXEEXT) $(bin_PROGRAMS) $(timed_module)
	@$(AM_TESTS_ENVIRONMENT) node $(top_srcdir)/bench/doors.mjs '$(DOORS)'

.PHONY: bench-execute bench-execute-commands
EXTRA_DIST += bench/execute.mjs bench/execute-commands.mjs

# It needs another build to compare with, so `make bench` leaves it out.
bench-execute-commands: dxbc-lift$(EXEEXT)
	@$(AM_TESTS_ENVIRONMENT) node $(top_srcdir)/bench/execute-commands.mjs '$(OTHER)' $(EXECUTE_FLAGS)

if ENABLE_EXEC
benchmarks += bench-execute
if HAVE_VULKAN
bench-execute: dxbc-lift$(EXEEXT) tests/gpu/executor-runner$(EXEEXT) tests/gpu/vulkan-runner$(EXEEXT)
	@$(AM_TESTS_ENVIRONMENT) node $(top_srcdir)/bench/execute.mjs $(EXECUTE_FLAGS) || test $$? = 77
else
bench-execute:
	@echo "This benchmark needs Vulkan (libvulkan-dev): install it and run configure again." >&2; exit 1
endif
endif

.PHONY: bench-pipelines
EXTRA_DIST += bench/pipelines.mjs

if HAVE_VULKAN
benchmarks += bench-pipelines
bench-pipelines: dxbc-lift$(EXEEXT) tests/gpu/vulkan-runner$(EXEEXT)
	@$(AM_TESTS_ENVIRONMENT) node $(top_srcdir)/bench/pipelines.mjs
endif

.PHONY: bench-gpu
EXTRA_DIST += bench/gpu.mjs bench/peer.mjs bench/workloads.mjs

if HAVE_VULKAN
benchmarks += bench-gpu
bench-gpu: dxbc-lift$(EXEEXT) tests/gpu/vulkan-runner$(EXEEXT)
	@$(AM_TESTS_ENVIRONMENT) node $(top_srcdir)/bench/gpu.mjs $(GPU_FLAGS) || test $$? = 77
endif

.PHONY: bench-specialize
EXTRA_DIST += bench/specialize.mjs

if HAVE_VULKAN
benchmarks += bench-specialize
bench-specialize: dxbc-lift$(EXEEXT) tests/gpu/vulkan-runner$(EXEEXT)
	@$(AM_TESTS_ENVIRONMENT) node $(top_srcdir)/bench/specialize.mjs
endif

.PHONY: bench-batch
benchmarks += bench-batch
check_PROGRAMS += bench/batch
bench_batch_SOURCES = bench/batch.c bench/measure.c bench/measure.h
bench_batch_CPPFLAGS = $(AM_CPPFLAGS) -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64
bench_batch_LDADD = libcore.la

bench-batch: bench/batch$(EXEEXT) dxbc-lift$(EXEEXT)
	@$(list_bench_shaders) | bench/batch$(EXEEXT) ./dxbc-lift$(EXEEXT) $(BATCH_PARTS)

.PHONY: bench-scaling
benchmarks += bench-scaling
check_PROGRAMS += bench/scaling
bench_scaling_SOURCES = bench/measure.c bench/measure.h bench/scaling.c $(safety_shapes)
bench_scaling_CPPFLAGS = $(AM_CPPFLAGS) -D_XOPEN_SOURCE=700
bench_scaling_LDFLAGS = -pthread
bench_scaling_LDADD = libcore.la

bench-scaling: bench/scaling$(EXEEXT)
	@bench/scaling$(EXEEXT) $(SCALING_FLAGS)
