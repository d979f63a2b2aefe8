dxbc_lift_SOURCES += \
	src/cli/assemble.c \
	src/cli/batch.c src/cli/batch.h \
	src/cli/batch_folder.c \
	src/cli/batch_hash.c src/cli/batch_hash.h \
	src/cli/batch_manifest.c \
	src/cli/batch_report.c \
	src/cli/batch_shader.c \
	src/cli/batch_walk.c \
	src/cli/cli.h \
	src/cli/file.c \
	src/cli/flags.c src/cli/flags.h \
	src/cli/input.c \
	src/cli/link.c \
	src/cli/main.c \
	src/cli/message.c \
	src/cli/options.c src/cli/options.h \
	src/cli/options_file.c \
	src/cli/translate.c

if ENABLE_EXEC
dxbc_lift_SOURCES += src/cli/batch_verify.c src/cli/verify.c
dxbc_lift_SOURCES += \
	src/cli/run.c src/cli/run.h \
	src/cli/run_buffer.c \
	src/cli/run_class.c \
	src/cli/run_constants.c \
	src/cli/run_draw.c \
	src/cli/run_options.c \
	src/cli/run_png.c \
	src/cli/run_ports.c \
	src/cli/run_print.c \
	src/cli/run_sampler.c \
	src/cli/run_save.c \
	src/cli/run_slots.c \
	src/cli/run_texture.c \
	src/cli/run_trace.c \
	src/cli/run_values.c
script_tests += tests/cli/run.mjs
endif

script_tests += tests/cli/translate.sh
