/* The module as a whole: its stage, its entry point, and its sections in the order that SPIR-V demands. */
#include "emit/spirv/flow.h"
#include "emit/spirv/instructions.h"

#define GENERATOR 0 /* not registered with Khronos */

/* SPIR-V's universal limits. */
#define MOST_IDS 4194303U
#define MOST_GLOBALS 65535U
#define MOST_LOCALS 524287U

/* ---- Stages ---- */

static const struct {
    SpvExecutionModel model;
    enum spirv_feature feature;
} stages[] = {
    [DXL_STAGE_PIXEL] = {SpvExecutionModelFragment, SPIRV_NO_FEATURE},
    [DXL_STAGE_VERTEX] = {SpvExecutionModelVertex, SPIRV_NO_FEATURE},
    [DXL_STAGE_GEOMETRY] = {SpvExecutionModelGeometry, SPIRV_GEOMETRY},
    [DXL_STAGE_HULL] = {SpvExecutionModelTessellationControl, SPIRV_TESSELLATION},
    [DXL_STAGE_DOMAIN] = {SpvExecutionModelTessellationEvaluation, SPIRV_TESSELLATION},
    [DXL_STAGE_COMPUTE] = {SpvExecutionModelGLCompute, SPIRV_NO_FEATURE},
};

static void declare_geometry_modes(struct spirv *s, const struct ir_interface *interface)
{
    /* By the number of vertices. No primitive's mode is 0. */
    static const SpvExecutionMode inputs[] = {[1] = SpvExecutionModeInputPoints,
                                              [2] = SpvExecutionModeInputLines,
                                              [3] = SpvExecutionModeTriangles,
                                              [4] = SpvExecutionModeInputLinesAdjacency,
                                              [6] = SpvExecutionModeInputTrianglesAdjacency};
    static const SpvExecutionMode outputs[] = {[1] = SpvExecutionModeOutputPoints,
                                               [2] = SpvExecutionModeOutputLineStrip,
                                               [3] = SpvExecutionModeOutputTriangleStrip};
    if (interface->input_vertices >= COUNT_OF(inputs) || !inputs[interface->input_vertices])
        work_fail(s->work, DXL_ERROR_UNSUPPORTED, "a geometry shader cannot take patches of %u points in Vulkan",
                  interface->input_vertices);

    SPIRV_MODE(s, inputs[interface->input_vertices]);
    SPIRV_MODE(s, outputs[interface->primitive_vertices]);
    SPIRV_MODE(s, SpvExecutionModeOutputVertices, interface->output_vertices);
    SPIRV_MODE(s, SpvExecutionModeInvocations, max_u32(interface->instances, 1));
}

/* Either stage may hold any of these, so each declares what Direct3D tells it. */
static void declare_tessellation_modes(struct spirv *s, const struct ir_interface *interface)
{
    static const SpvExecutionMode domains[] = {[IR_DOMAIN_ISOLINE] = SpvExecutionModeIsolines,
                                               [IR_DOMAIN_TRIANGLE] = SpvExecutionModeTriangles,
                                               [IR_DOMAIN_QUAD] = SpvExecutionModeQuads};
    /* The compiler's code has already rounded the factors to powers of two. */
    static const SpvExecutionMode spacings[] = {[IR_PARTITION_INTEGER] = SpvExecutionModeSpacingEqual,
                                                [IR_PARTITION_POW2] = SpvExecutionModeSpacingEqual,
                                                [IR_PARTITION_ODD] = SpvExecutionModeSpacingFractionalOdd,
                                                [IR_PARTITION_EVEN] = SpvExecutionModeSpacingFractionalEven};
    if (interface->domain)
        SPIRV_MODE(s, domains[interface->domain]);
    if (interface->stage == DXL_STAGE_DOMAIN)
        return;

    SPIRV_MODE(s, SpvExecutionModeOutputVertices, interface->output_vertices);
    if (interface->partitioning)
        SPIRV_MODE(s, spacings[interface->partitioning]);
    if (interface->tessellator_output == IR_TESS_POINT)
        SPIRV_MODE(s, SpvExecutionModePointMode);
    SPIRV_MODE(s, interface->tessellator_output == IR_TESS_TRIANGLE_CCW ? SpvExecutionModeVertexOrderCcw
                                                                        : SpvExecutionModeVertexOrderCw);
}

static void declare_stage(struct spirv *s)
{
    const struct ir_interface *interface = &s->program->interface;
    spirv_need(s, stages[interface->stage].feature);
    switch (interface->stage) {
    case DXL_STAGE_PIXEL:
        SPIRV_MODE(s, SpvExecutionModeOriginUpperLeft);
        if (interface->early_depth)
            SPIRV_MODE(s, SpvExecutionModeEarlyFragmentTests);
        break;
    case DXL_STAGE_GEOMETRY:
        declare_geometry_modes(s, interface);
        break;
    case DXL_STAGE_HULL:
    case DXL_STAGE_DOMAIN:
        declare_tessellation_modes(s, interface);
        break;
    case DXL_STAGE_COMPUTE:
        SPIRV_MODE(s, SpvExecutionModeLocalSize, interface->group_size[0], interface->group_size[1],
                   interface->group_size[2]);
        break;
    default:
        break;
    }
}

/* ---- Functions ---- */

/* The start of a function that takes and gives nothing. */
static void begin_function(struct spirv *s, uint32_t id)
{
    uint32_t nothing = spirv_type(s, IR_VOID, 1);
    if (!s->procedure_type) {
        s->procedure_type = spirv_id(s);
        SPIRV_PUT(&s->globals, SpvOpTypeFunction, s->procedure_type, nothing);
    }
    SPIRV_DO(s, SpvOpFunction, nothing, id, SpvFunctionControlMaskNone, s->procedure_type);
    spirv_label(s, spirv_id(s));
}

static void write_program(struct spirv *s, uint32_t id)
{
    /* The function starts in `locals`, since its variables must come first. */
    spirv_swap_code(s, &s->locals);
    begin_function(s, id);
    spirv_swap_code(s, &s->locals);
    spirv_declare_arrays(s);
    spirv_write_tree(s);
    spirv_open(&s->code, SpvOpFunctionEnd, 0);
}

/* An entry point for what has to follow the program, wherever that returns: the end of the interlock, which every
 * invocation must reach exactly once, and a late kill. */
static void write_wrapper(struct spirv *s, uint32_t program)
{
    begin_function(s, s->entry_point);
    if (s->ordered) {
        spirv_need(s, s->per_sample ? SPIRV_SAMPLE_INTERLOCK : SPIRV_PIXEL_INTERLOCK);
        SPIRV_MODE(s, s->per_sample ? SpvExecutionModeSampleInterlockOrderedEXT
                                    : SpvExecutionModePixelInterlockOrderedEXT);
        spirv_open(&s->code, SpvOpBeginInvocationInterlockEXT, 0);
    }
    SPIRV_RESULT(s, SpvOpFunctionCall, spirv_type(s, IR_VOID, 1), program);
    if (s->ordered)
        spirv_open(&s->code, SpvOpEndInvocationInterlockEXT, 0);
    if (s->alive)
        spirv_kill_late(s);
    spirv_open(&s->code, SpvOpReturn, 0);
    spirv_open(&s->code, SpvOpFunctionEnd, 0);
}

/* ---- The module ---- */

static void check_limit(const struct spirv *s, uint32_t count, uint32_t most, const char *what)
{
    if (count > most)
        work_fail(s->work, DXL_ERROR_LIMIT, "the module needs %u %s, and SPIR-V allows %u", count, what, most);
}

static void write_preamble(struct spirv *s, struct spirv_words *out)
{
    static const char glsl[16] = "GLSL.std.450", entry_point[8] = "main";
    uint32_t version = s->options->spirv_version / 10 << 16 | s->options->spirv_version % 10 << 8;
    const uint32_t header[] = {SpvMagicNumber, version, GENERATOR, s->bound, 0};
    memcpy(spirv_extend(out, COUNT_OF(header)), header, sizeof header);
    spirv_write_requirements(s, out);
    if (s->glsl) {
        uint32_t *words = spirv_open(out, SpvOpExtInstImport, 1 + sizeof glsl / 4);
        words[0] = s->glsl;
        SPIRV_PACK_LITERAL(words + 1, glsl);
    }
    SPIRV_PUT(out, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);

    size_t variables = spirv_size(&s->interface);
    uint32_t *words = spirv_open_long(out, SpvOpEntryPoint, 2 + sizeof entry_point / 4 + variables,
                                      "the entry point's list of variables");
    words[0] = stages[s->program->interface.stage].model;
    words[1] = s->entry_point;
    memcpy(SPIRV_PACK_LITERAL(words + 2, entry_point), s->interface.start, variables * sizeof *words);
}

/* Those before the code, the last first. */
#define SECTIONS(X) X(locals) X(helpers) X(globals) X(annotations) X(names) X(modes)

static inline uint32_t *put_before(uint32_t *start, const struct spirv_words *section)
{
    size_t size = spirv_size(section);
    return memcpy(start - size, section->start, size * sizeof *start);
}

/* The code is most of a module, so it stays where it is if it still has its `headroom`, and the rest fits in that. */
static dxl_bytes join_sections(struct spirv *s, const struct spirv_words *headroom)
{
    check_limit(s, s->bound, MOST_IDS, "IDs");
    check_limit(s, s->global_count, MOST_GLOBALS, "global variables");
    check_limit(s, s->local_count, MOST_LOCALS, "local variables");

    struct spirv_words preamble = spirv_words_new(s->work, 64 + spirv_size(&s->interface));
    write_preamble(s, &preamble);
    size_t before = spirv_size(&preamble), size = spirv_size(&s->code);
#define X(section) before += spirv_size(&s->section);
    SECTIONS(X)
#undef X

    uint32_t *start = s->code.start;
    if (start != headroom->end || before > (size_t)(headroom->end - headroom->start))
        start = put_before(WORK_NEW(s->work, uint32_t, before + size) + before + size, &s->code);
#define X(section) start = put_before(start, &s->section);
    SECTIONS(X)
#undef X
    return (dxl_bytes){put_before(start, &preamble), (before + size) * sizeof *start};
}

/* Gives the room that is left before the code. */
static struct spirv_words allocate(struct spirv *s)
{
    struct work *work = s->work;
    size_t insns = s->program->insns.count;
    size_t variables = (size_t)s->program->interface.varyings.count + s->program->interface.resources.count;
    s->interface = spirv_words_new(work, variables + 4);
    s->modes = spirv_words_new(work, 32);
    s->names = spirv_words_new(work, 0);
    size_t annotations = 32 + 20 * variables + 3 * insns, globals = 128 + 20 * variables + 4 * insns;
    s->annotations = spirv_words_new(work, annotations);
    s->globals = spirv_words_new(work, globals);
    s->locals = spirv_words_new(work, 32);
    s->helpers = spirv_words_new(work, s->program->callees.count * (size_t)64);

    size_t before = annotations + globals, code = 64 + 12 * insns + 6 * (size_t)s->tree->nodes.count;
    struct spirv_words headroom = spirv_words_new(work, before + code);
    s->code = headroom;
    s->code.start = s->code.next = headroom.end = headroom.start + before;

    s->values = WORK_ZEROED(work, struct spirv_value, insns);
    ARRAY_START(work, s->forms, (uint32_t)insns + 1);
    *ARRAY_PUSH(work, s->forms) = (struct spirv_form){0}; /* which ends every list */
    spirv_begin_declarations(s);
    return headroom;
}

dxl_bytes spirv_emit(struct work *work, struct ir_program *program, const struct tree *tree, const dxl_options *options)
{
    struct spirv s = {.work = work, .program = program, .tree = tree, .options = options, .entry_point = 1, .bound = 2};
    const struct spirv_words headroom = allocate(&s);
    declare_stage(&s);
    spirv_declare_varyings(&s);
    spirv_declare_resources(&s);
    spirv_plan_discards(&s);

    uint32_t function = s.ordered || s.alive ? spirv_id(&s) : s.entry_point;
    write_program(&s, function);
    if (function != s.entry_point)
        write_wrapper(&s, function);

    spirv_decorate_access(&s);
    spirv_declare_float_controls(&s);
    spirv_declare_waves(&s);
    if (options->debug_names)
        spirv_name(&s, s.entry_point, "main");
    return join_sections(&s, &headroom);
}
