/* The main command: one shader in, one translation out. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/options.h"
#include "cli/options.h"
#include "dxbclift-reflect.h"

enum { REFLECT = DXL_TARGET_ASM + 1, LIST = 256, FIRST_TARGET_FLAG };

struct arguments {
    const char *input, *output;
    unsigned targets; /* a bit for each dxl_target, and for REFLECT */
    unsigned named;   /* likewise those that a flag turned on or off */
    dxl_options *options;
    bool lists;
    bool answered; /* by --help or --version */
};

static void print_help(void)
{
    fputs("Usage: dxbc-lift FILE [--wgsl | --spirv | --ir | --asm | --reflect] [-o OUT] [options]\n"
          "       dxbc-lift COMMAND ...\n"
          "Translates a compiled Direct3D shader (Shader Model 1.1 to 6.8).\n"
          "FILE or OUT may be - for standard input or output.\n" CLI_NEGATION_HELP "\n"
          "What to write; with none, the extension of OUT decides, else WGSL:\n"
          "      --wgsl                    WGSL for WebGPU (.wgsl)\n"
          "      --spirv                   SPIR-V for Vulkan (.spv)\n"
          "      --asm                     the bytecode as fxc lists it (.asm)\n"
          "      --ir                      the lifted program, for debugging (.ir)\n"
          "      --reflect                 JSON on what to bind (.json); with --wgsl or --spirv, for that alone\n"
          "      --list                    what FILE holds: names, passes and keywords; with --name, each variant\n"
          "\n"
          "  -o, --output OUT              write to OUT instead of standard output\n"
          "  -h, --help                    print this help\n"
          "      --version                 print the version\n",
          stdout);
    cli_print_flags();
    fputs("\n"
          "Commands, each with its own --help:\n"
          "  link      match the stages of one pipeline\n"
          "  batch     find and translate every shader in folders and archives\n"
          "  run       run a shader on the CPU: print its outputs, or draw a picture\n"
          "  diff      tell whether two shaders compute the same\n"
          "  verify    check the lifted shader against a reference interpreter\n"
          "  assemble  turn a listing back into a container\n"
          "\n"
          "Examples:\n"
          "  dxbc-lift shader.dxbc --wgsl\n"
          "  dxbc-lift shader.dxbc -o shader.spv\n"
          "  dxbc-lift blur.dxbc --format u0=R16G16B16A16_FLOAT -o blur.wgsl\n"
          "  dxbc-lift data.unity3d --name UI/Default --stage ps\n"
          "\n"
          "Exit status: 0 done, 1 input refused or a check failed, 2 wrong usage.\n",
          stdout);
}

static int parse(int argc, char **argv, struct arguments *arguments)
{
    static const struct option own[] = {
        {"spirv", no_argument, NULL, FIRST_TARGET_FLAG + DXL_TARGET_SPIRV},
        {"wgsl", no_argument, NULL, FIRST_TARGET_FLAG + DXL_TARGET_WGSL},
        {"ir", no_argument, NULL, FIRST_TARGET_FLAG + DXL_TARGET_IR},
        {"asm", no_argument, NULL, FIRST_TARGET_FLAG + DXL_TARGET_ASM},
        {"reflect", no_argument, NULL, FIRST_TARGET_FLAG + REFLECT},
        {"list", no_argument, NULL, LIST},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    struct cli_parser parser;
    cli_start_parser(&parser, own, ":o:h", true);
    int status = CLI_DONE;
    for (int code; status == CLI_DONE && (code = cli_next_flag(&parser, argc, argv)) != -1;) {
        if (code >= CLI_FIRST_OPTION) {
            status = cli_apply_flag(NULL, arguments->options, code, &parser);
        } else if (code >= FIRST_TARGET_FLAG) {
            arguments->targets = cli_switch_bit(&parser, arguments->targets, code - FIRST_TARGET_FLAG);
            arguments->named |= 1U << (code - FIRST_TARGET_FLAG);
        } else if (code == LIST) {
            arguments->lists = parser.on;
        } else if (code == 'o') {
            arguments->output = optarg;
        } else if (code == 'h' || code == 'V') {
            if (code == 'h')
                print_help();
            else
                printf("dxbc-lift %s\n", dxl_version());
            arguments->answered = true;
            return CLI_DONE;
        } else {
            status = cli_option_error(NULL, code, argv);
        }
    }
    if (status != CLI_DONE)
        return status;
    if (optind == argc)
        return cli_usage_error(NULL, "name the shader to translate");
    if (optind + 1 < argc)
        return cli_usage_error(NULL, "'%s' is one file too many: use 'dxbc-lift batch' for several", argv[optind + 1]);
    arguments->input = argv[optind];
    return CLI_DONE;
}

/* Returns a bit, as `otherwise` is. */
static unsigned target_of_name(const char *path, unsigned otherwise)
{
    static const struct {
        const char *extension;
        unsigned target;
    } extensions[] = {{".wgsl", DXL_TARGET_WGSL}, {".spv", DXL_TARGET_SPIRV}, {".spirv", DXL_TARGET_SPIRV},
                      {".ir", DXL_TARGET_IR},     {".asm", DXL_TARGET_ASM},   {".json", REFLECT}};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++) {
        if (!strcasecmp(dot, extensions[i].extension))
            return 1U << extensions[i].target;
    }
    return otherwise;
}

static dxl_status reflect(dxl_context *ctx, const struct arguments *arguments, const struct cli_file *file,
                          dxl_bytes *out)
{
    uint32_t both = DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL;
    dxl_shader *shader;
    dxl_status status = dxl_lift(ctx, file->data, file->size, arguments->options, &shader);
    if (status == DXL_OK)
        status = dxl_reflect_json(ctx, shader, arguments->targets & both ? arguments->targets & both : both,
                                  arguments->options, out);
    dxl_shader_free(shader);
    return status;
}

static int translate(dxl_context *ctx, struct arguments *arguments)
{
    struct cli_file file;
    if (!cli_read_shader(arguments->input, arguments->options->max_size, &file))
        return CLI_REFUSED;
    if (file.names && !cli_add_engine_names(&arguments->options, &file, 1)) {
        free(file.data);
        return CLI_REFUSED;
    }
    unsigned target = highest_bit(arguments->targets);
    dxl_bytes out;
    dxl_status status = target == REFLECT ? reflect(ctx, arguments, &file, &out)
                                          : dxl_translate(ctx, file.data, file.size, target, arguments->options, &out);
    if (status != DXL_OK) {
        cli_message(arguments->input, "%s", dxl_context_error(ctx));
        if (status == DXL_ERROR_MALFORMED &&
            dxl_translate(ctx, file.data, file.size, DXL_TARGET_ASM, NULL, &out) == DXL_OK)
            cli_message(arguments->input, "to mend it, list it with --asm, edit that, and use 'dxbc-lift assemble'");
        free(file.data);
        return CLI_REFUSED;
    }
    free(file.data);
    cli_print_notes(arguments->input, ctx);
    return cli_write_file(arguments->output, out, target == DXL_TARGET_SPIRV) ? CLI_DONE : CLI_REFUSED;
}

static int check_and_translate(dxl_context *ctx, struct arguments *arguments)
{
    if (arguments->lists && strcmp(arguments->output, "-") != 0)
        return cli_usage_error(NULL, "--list prints to standard output, and takes no -o");
    if (arguments->lists)
        return cli_list_shaders(arguments->input, arguments->options->max_size) ? CLI_DONE : CLI_REFUSED;
    unsigned usual = cli_implied_target(arguments->options, 1U << DXL_TARGET_WGSL);
    if (!arguments->targets)
        arguments->targets = target_of_name(arguments->output, usual) & ~arguments->named;
    unsigned written = arguments->targets;
    if (written >> REFLECT)
        written &= ~(DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL);
    if (!written || written & (written - 1))
        return cli_usage_error(NULL, "choose one of --wgsl, --spirv, --ir, --asm and --reflect");
    cli_note_input(arguments->input);
    int status = cli_check_output(NULL, arguments->output, CLI_TRANSLATION);
    return status == CLI_DONE ? translate(ctx, arguments) : status;
}

int cli_translate(int argc, char **argv)
{
    struct arguments arguments = {.output = "-", .options = dxl_options_new(NULL)};
    dxl_context *ctx = dxl_context_new(NULL);
    int status = CLI_REFUSED;
    if (!ctx || !arguments.options)
        cli_message(NULL, "out of memory");
    else if ((status = parse(argc, argv, &arguments)) == CLI_DONE && !arguments.answered)
        status = check_and_translate(ctx, &arguments);
    dxl_context_free(ctx);
    dxl_options_free(arguments.options);
    return status;
}
