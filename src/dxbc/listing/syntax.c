#include "dxbc/listing/syntax.h"

static const char *const patterns[DXBC_OP_COUNT] = {
    [DXBC_OP_DCL_RESOURCE] = "_%D%m %r%s",
    [DXBC_OP_DCL_RESOURCE_RAW] = " %o%s",
    [DXBC_OP_DCL_RESOURCE_STRUCTURED] = " %o, %w%s",
    [DXBC_OP_DCL_UAV_TYPED] = "_%D%U%V %r%s",
    [DXBC_OP_DCL_UAV_RAW] = "%U%V %o%s",
    [DXBC_OP_DCL_UAV_STRUCTURED] = "%U%V %o, %w%s",
    [DXBC_OP_DCL_CONSTANT_BUFFER] = " %o%v, %A%s",
    [DXBC_OP_DCL_SAMPLER] = " %o, %M%s",
    [DXBC_OP_DCL_TGSM_RAW] = " %o, %w",
    [DXBC_OP_DCL_TGSM_STRUCTURED] = " %o, %w, %w",
    [DXBC_OP_DCL_INPUT] = " %o",
    [DXBC_OP_DCL_INPUT_SGV] = " %o, %n",
    [DXBC_OP_DCL_INPUT_SIV] = " %o, %n",
    [DXBC_OP_DCL_INPUT_PS] = " %I %o",
    [DXBC_OP_DCL_INPUT_PS_SGV] = " %I %o, %n",
    [DXBC_OP_DCL_INPUT_PS_SIV] = " %I %o, %n",
    [DXBC_OP_DCL_OUTPUT] = " %o",
    [DXBC_OP_DCL_OUTPUT_SGV] = " %o, %n",
    [DXBC_OP_DCL_OUTPUT_SIV] = " %o, %n",
    [DXBC_OP_DCL_INDEX_RANGE] = " %o~%w",
    [DXBC_OP_DCL_TEMPS] = " %w",
    [DXBC_OP_DCL_INDEXABLE_TEMP] = " x%w[%w], %w",
    [DXBC_OP_DCL_GLOBAL_FLAGS] = " %G",
    [DXBC_OP_DCL_THREAD_GROUP] = " %w, %w, %w",
    [DXBC_OP_DCL_STREAM] = " %o",
    [DXBC_OP_DCL_GS_INPUT_PRIMITIVE] = " %P",
    [DXBC_OP_DCL_GS_OUTPUT_PRIMITIVE_TOPOLOGY] = " %T",
    [DXBC_OP_DCL_GS_INSTANCE_COUNT] = " %w",
    [DXBC_OP_DCL_MAX_OUTPUT_VERTEX_COUNT] = " %w",
    [DXBC_OP_DCL_INPUT_CONTROL_POINT_COUNT] = " %C",
    [DXBC_OP_DCL_OUTPUT_CONTROL_POINT_COUNT] = " %C",
    [DXBC_OP_DCL_TESS_DOMAIN] = " %E",
    [DXBC_OP_DCL_TESS_PARTITIONING] = " %R",
    [DXBC_OP_DCL_TESS_OUTPUT_PRIMITIVE] = " %O",
    [DXBC_OP_DCL_HS_MAX_TESSFACTOR] = " l(%f)",
    [DXBC_OP_DCL_HS_FORK_PHASE_INSTANCE_COUNT] = " %w",
    [DXBC_OP_DCL_HS_JOIN_PHASE_INSTANCE_COUNT] = " %w",
    [DXBC_OP_DCL_FUNCTION_BODY] = " fb%w",
    [DXBC_OP_DCL_FUNCTION_TABLE] = " ft%w = %b",
    [DXBC_OP_DCL_INTERFACE] = "%Y fp%w%t",
};

const char *syntax_pattern(unsigned opcode)
{
    return patterns[opcode];
}

static const char *const stages[] = {"ps", "vs", "gs", "hs", "ds", "cs"};
static const char *const dimensions[] = {"unknown",          "buffer",           "texture1d",        "texture2d",
                                         "texture2dms",      "texture3d",        "texturecube",      "texture1darray",
                                         "texture2darray",   "texture2dmsarray", "texturecubearray", "raw_buffer",
                                         "structured_buffer"};
static const char *const return_types[] = {NULL,    "unorm", "snorm",  "sint",        "uint",
                                           "float", "mixed", "double", "<continued>", "<unused>"};
static const char *const system_values[DXBC_NAME_COUNT] = {"undefined",
                                                           "position",
                                                           "clip_distance",
                                                           "cull_distance",
                                                           "rendertarget_array_index",
                                                           "viewport_array_index",
                                                           "vertex_id",
                                                           "primitive_id",
                                                           "instance_id",
                                                           "is_front_face",
                                                           "sampleIndex",
                                                           "finalQuadUeq0EdgeTessFactor",
                                                           "finalQuadVeq0EdgeTessFactor",
                                                           "finalQuadUeq1EdgeTessFactor",
                                                           "finalQuadVeq1EdgeTessFactor",
                                                           "finalQuadUInsideTessFactor",
                                                           "finalQuadVInsideTessFactor",
                                                           "finalTriUeq0EdgeTessFactor",
                                                           "finalTriVeq0EdgeTessFactor",
                                                           "finalTriWeq0EdgeTessFactor",
                                                           "finalTriInsideTessFactor",
                                                           "finalLineDetailTessFactor",
                                                           "finalLineDensityTessFactor",
                                                           "barycentrics",
                                                           "shading_rate",
                                                           "cull_primitive"};
static const char *const precisions[] = {"def32", "min16f", "min2_8f", NULL, "min16i", "min16u"};
static const char *const messages[] = {"printf", "errorf"};

/* The bits of SFI0. Bit 1 has no line in a listing, and follows from a global flag. */
static const char *const features[] = {
    "Double-precision floating point",
    NULL,
    "UAVs at every shader stage",
    "64 UAV slots",
    "Minimum-precision data types",
    "Double-precision extensions for 11.1",
    "Shader extensions for 11.1",
    "Comparison filtering for feature level 9",
    "Tiled resources",
    "PS Output Stencil Ref",
    "PS Inner Coverage",
    "Typed UAV Load Additional Formats",
    "Raster Ordered UAVs",
    "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer"};

const struct names syntax_stages = NAMES(stages);
const struct names syntax_dimensions = NAMES(dimensions);
const struct names syntax_return_types = NAMES(return_types);
const struct names syntax_system_values = NAMES(system_values);
const struct names syntax_precisions = NAMES(precisions);
const struct names syntax_messages = NAMES(messages);
const struct names syntax_features = NAMES(features);

static const char *const accesses[] = {"immediateIndexed", "dynamicIndexed"};
static const char *const domains[] = {"domain_undefined", "domain_isoline", "domain_tri", "domain_quad"};
static const char *const global_flags[] = {"refactoringAllowed",         "enableDoublePrecisionFloatOps",
                                           "forceEarlyDepthStencil",     "enableRawAndStructuredBuffers",
                                           "skipOptimization",           "enableMinimumPrecision",
                                           "enable11_1DoubleExtensions", "enable11_1ShaderExtensions",
                                           "allResourcesBound"};
static const char *const interpolations[] = {"",
                                             "constant",
                                             "linear",
                                             "linear centroid",
                                             "linear noperspective",
                                             "linear noperspective centroid",
                                             "linear sample",
                                             "linear noperspective sample"};
static const char *const sampler_modes[] = {"mode_default", "mode_comparison", "mode_mono"};
static const char *const tess_outputs[] = {"output_undefined", "output_point", "output_line", "output_triangle_cw",
                                           "output_triangle_ccw"};
static const char *const primitives[] = {
    "undefined", "point",   "line",    "triangle", NULL,      NULL,      "lineadj", "triangleadj",
    "patch1",    "patch2",  "patch3",  "patch4",   "patch5",  "patch6",  "patch7",  "patch8",
    "patch9",    "patch10", "patch11", "patch12",  "patch13", "patch14", "patch15", "patch16",
    "patch17",   "patch18", "patch19", "patch20",  "patch21", "patch22", "patch23", "patch24",
    "patch25",   "patch26", "patch27", "patch28",  "patch29", "patch30", "patch31", "patch32"};
static const char *const partitionings[] = {"partitioning_undefined", "partitioning_integer", "partitioning_pow2",
                                            "partitioning_fractional_odd", "partitioning_fractional_even"};
static const char *const topologies[] = {"undefined", "pointlist",    "linelist",
                                         "linestrip", "trianglelist", "trianglestrip"};
static const char *const uav_flags[] = {"_glc", [7] = "_opc"};
static const char *const uav_orders[] = {"", "_rov"};
static const char *const interface_accesses[] = {"", "_dynamicindexed"};

static const struct syntax_field fields[] = {
    ['A' - 'A'] = {NAMES(accesses), .shift = 11, .width = 1},
    ['C' - 'A'] = {.shift = 11, .width = 6},
    ['D' - 'A'] = {NAMES(dimensions), .shift = 11, .width = 5},
    ['E' - 'A'] = {NAMES(domains), .shift = 11, .width = 2},
    ['G' - 'A'] = {NAMES(global_flags), .shift = 11, .width = 9, .separator = " | "},
    ['I' - 'A'] = {NAMES(interpolations), .shift = 11, .width = 4},
    ['M' - 'A'] = {NAMES(sampler_modes), .shift = 11, .width = 4},
    ['O' - 'A'] = {NAMES(tess_outputs), .shift = 11, .width = 3},
    ['P' - 'A'] = {NAMES(primitives), .shift = 11, .width = 6},
    ['R' - 'A'] = {NAMES(partitionings), .shift = 11, .width = 3},
    ['T' - 'A'] = {NAMES(topologies), .shift = 11, .width = 6},
    ['U' - 'A'] = {NAMES(uav_flags), .shift = 16, .width = 8, .separator = ""},
    ['V' - 'A'] = {NAMES(uav_orders), .shift = 17, .width = 1},
    ['Y' - 'A'] = {NAMES(interface_accesses), .shift = 11, .width = 1},
};

const struct syntax_field *syntax_field(char letter)
{
    return &fields[letter - 'A'];
}

const struct syntax_field *syntax_suffix(unsigned opcode)
{
    static const char *const tests[] = {"_z", "_nz"};
    static const char *const syncs[] = {"_t", "_g", "_ugroup", "_uglobal"};
    static const char *const resinfos[] = {"", "_rcpfloat", "_uint"};
    static const char *const sampleinfos[] = {"", "_uint"};
    static const struct syntax_field test = {NAMES(tests), .shift = 18, .width = 1};
    static const struct syntax_field sync = {NAMES(syncs), .shift = 11, .width = 4, .highest_first = true,
                                             .separator = ""};
    static const struct syntax_field resinfo = {NAMES(resinfos), .shift = 11, .width = 2};
    static const struct syntax_field sampleinfo = {NAMES(sampleinfos), .shift = 11, .width = 2};
    switch (opcode) {
    case DXBC_OP_SYNC:
        return &sync;
    case DXBC_OP_RESINFO:
        return &resinfo;
    case DXBC_OP_SAMPLEINFO:
        return &sampleinfo;
    default:
        return dxbc_opcodes[opcode].traits & DXBC_TRAIT_TEST ? &test : NULL;
    }
}

/* These are fxc's habits, which follow no rule. */
enum dxbc_selection syntax_bare_selection(unsigned opcode, unsigned type, bool is_destination, enum dxbc_model model)
{
    bool is_declared = dxbc_opcodes[opcode].traits & DXBC_TRAIT_DECLARATION && opcode != DXBC_OP_CUSTOMDATA;
    if (is_declared && dxbc_is_binding(type))
        return type == DXBC_OPERAND_CONSTANT_BUFFER || model >= DXBC_MODEL_5_1 ? DXBC_SELECT_SWIZZLE
                                                                               : DXBC_SELECT_NOTHING;

    switch (type) {
    case DXBC_OPERAND_OUTPUT_DEPTH:
    case DXBC_OPERAND_OUTPUT_DEPTH_GREATER_EQUAL:
    case DXBC_OPERAND_OUTPUT_DEPTH_LESS_EQUAL:
    case DXBC_OPERAND_OUTPUT_STENCIL_REF:
    case DXBC_OPERAND_INPUT_COVERAGE_MASK:
    case DXBC_OPERAND_INNER_COVERAGE:
        return DXBC_SELECT_SCALAR;
    case DXBC_OPERAND_OUTPUT_COVERAGE_MASK:
    case DXBC_OPERAND_INPUT_PRIMITIVE_ID:
    case DXBC_OPERAND_OUTPUT_CONTROL_POINT_ID:
        return is_declared ? DXBC_SELECT_NOTHING : DXBC_SELECT_SCALAR;
    case DXBC_OPERAND_INPUT_FORK_INSTANCE_ID:
    case DXBC_OPERAND_INPUT_JOIN_INSTANCE_ID:
    case DXBC_OPERAND_INPUT_GS_INSTANCE_ID:
    case DXBC_OPERAND_INPUT_THREAD_ID_IN_GROUP_FLATTENED:
    case DXBC_OPERAND_NULL:
    case DXBC_OPERAND_SAMPLER:
    case DXBC_OPERAND_LABEL:
    case DXBC_OPERAND_STREAM:
    case DXBC_OPERAND_FUNCTION_BODY:
    case DXBC_OPERAND_FUNCTION_TABLE:
    case DXBC_OPERAND_INTERFACE:
        return DXBC_SELECT_NOTHING;
    case DXBC_OPERAND_UAV:
    case DXBC_OPERAND_SHARED_MEMORY:
        if (is_destination && !syntax_is_store(opcode))
            return DXBC_SELECT_NOTHING;
        break;
    default:
        break;
    }
    return is_destination ? DXBC_SELECT_MASK : DXBC_SELECT_SWIZZLE;
}
