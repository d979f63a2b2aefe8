/* Declares the Input and Output variables.
 *
 * Each varying is a variable of its own kind and width, at its location and first component. The exceptions are the
 * parts of a built-in array, which share one. Every output is declared, so that the next stage finds what it reads. */
#include "emit/spirv/instructions.h"
#include "emit/wgsl/layout.h"

#define SAMPLE_COUNT_SPEC_ID 0

/* clang-format off */
static const struct {
    SpvBuiltIn builtin;
    enum spirv_feature feature;
    uint8_t length; /* of an array of a fixed size */
} builtins[IR_SYSTEM_COUNT] = {
    [IR_SYSTEM_POSITION]        = {SpvBuiltInPosition,             SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_CLIP_DISTANCE]   = {SpvBuiltInClipDistance,         SPIRV_CLIP_DISTANCE,  0},
    [IR_SYSTEM_CULL_DISTANCE]   = {SpvBuiltInCullDistance,         SPIRV_CULL_DISTANCE,  0},
    [IR_SYSTEM_LAYER]           = {SpvBuiltInLayer,                SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_VIEWPORT]        = {SpvBuiltInViewportIndex,        SPIRV_VIEWPORTS,      0},
    [IR_SYSTEM_VERTEX_ID]       = {SpvBuiltInVertexIndex,          SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_PRIMITIVE_ID]    = {SpvBuiltInPrimitiveId,          SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_INSTANCE_ID]     = {SpvBuiltInInstanceIndex,        SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_FRONT_FACE]      = {SpvBuiltInFrontFacing,          SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_SAMPLE_INDEX]    = {SpvBuiltInSampleId,             SPIRV_SAMPLE_RATE,    0},
    [IR_SYSTEM_COVERAGE]        = {SpvBuiltInSampleMask,           SPIRV_NO_FEATURE,     1},
    [IR_SYSTEM_INNER_COVERAGE]  = {SpvBuiltInFullyCoveredEXT,      SPIRV_INNER_COVERAGE, 0},
    [IR_SYSTEM_DEPTH]           = {SpvBuiltInFragDepth,            SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_STENCIL_REF]     = {SpvBuiltInFragStencilRefEXT,    SPIRV_STENCIL_REF,    0},
    [IR_SYSTEM_TESS_OUTER]      = {SpvBuiltInTessLevelOuter,       SPIRV_NO_FEATURE,     4},
    [IR_SYSTEM_TESS_INNER]      = {SpvBuiltInTessLevelInner,       SPIRV_NO_FEATURE,     2},
    [IR_SYSTEM_DOMAIN_LOCATION] = {SpvBuiltInTessCoord,            SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_INVOCATION_ID]   = {SpvBuiltInInvocationId,         SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_THREAD_ID]       = {SpvBuiltInGlobalInvocationId,   SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_GROUP_ID]        = {SpvBuiltInWorkgroupId,          SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_THREAD_IN_GROUP] = {SpvBuiltInLocalInvocationId,    SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_THREAD_INDEX]    = {SpvBuiltInLocalInvocationIndex, SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_POINT_SIZE]      = {SpvBuiltInPointSize,            SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_POINT_COORD]     = {SpvBuiltInPointCoord,           SPIRV_NO_FEATURE,     0},
    [IR_SYSTEM_BARYCENTRICS]    = {SpvBuiltInBaryCoordKHR,         SPIRV_BARYCENTRICS,   0},
    [IR_SYSTEM_LINEAR_BARYCENTRICS] = {SpvBuiltInBaryCoordNoPerspKHR, SPIRV_BARYCENTRICS, 0},
    [IR_SYSTEM_VIEW_ID]         = {SpvBuiltInViewIndex,            SPIRV_VIEWS,          0},
    [IR_SYSTEM_SHADING_RATE]    = {SpvBuiltInShadingRateKHR,       SPIRV_SHADING_RATE,   0},
    [IR_SYSTEM_START_VERTEX]    = {SpvBuiltInBaseVertex,           SPIRV_DRAW_PARAMETERS, 0},
    [IR_SYSTEM_START_INSTANCE]  = {SpvBuiltInBaseInstance,         SPIRV_DRAW_PARAMETERS, 0},
};
/* clang-format on */

static _Noreturn void refuse(const struct spirv *s, const struct ir_varying *varying, const char *reason)
{
    work_fail(s->work, DXL_ERROR_UNSUPPORTED, "the %s %.60s%u %s", varying->output ? "output" : "input",
              varying->semantic, varying->semantic_index, reason);
}

static bool is_pixel_input(const struct spirv *s, const struct ir_varying *varying)
{
    return spirv_stage_is(s, DXL_STAGE_PIXEL) && !varying->output;
}

static bool is_between_stages(const struct spirv *s, const struct ir_varying *varying)
{
    return !spirv_stage_is(s, varying->output ? DXL_STAGE_PIXEL : DXL_STAGE_VERTEX);
}

static void decorate_capture(struct spirv *s, const struct ir_varying *varying, uint32_t id)
{
    if (!spirv_needs(s, SPIRV_CAPTURE))
        SPIRV_MODE(s, SpvExecutionModeXfb);
    spirv_need(s, SPIRV_CAPTURE);
    SPIRV_DECORATE(s, id, SpvDecorationXfbBuffer, varying->capture_buffer);
    SPIRV_DECORATE(s, id, SpvDecorationXfbStride, s->program->interface.capture_strides[varying->capture_buffer]);
    SPIRV_DECORATE(s, id, SpvDecorationOffset, varying->capture_offset);
}

/* `length` is that of a built-in array, or 0. */
static uint32_t declare_variable(struct spirv *s, const struct ir_varying *varying, uint32_t length)
{
    SpvStorageClass storage = varying->output ? SpvStorageClassOutput : SpvStorageClassInput;
    uint32_t type = spirv_type(s, varying->kind, length ? 1 : varying->width);
    if (length)
        type = spirv_array_type(s, type, length, 0);
    if (varying->vertices)
        type = spirv_array_type(s, type, varying->vertices, 0);
    bool is_zero = varying->output && !varying->used && ir_links_by_semantic(&s->program->interface);
    uint32_t initial = is_zero ? spirv_null(s, type) : 0;
    uint32_t id = length || varying->vertices
                      ? spirv_variable(s, storage, type, 0)
                      : spirv_plain_variable(s, storage, varying->kind, varying->width, initial);
    if (varying->stream) {
        spirv_need(s, SPIRV_STREAMS);
        SPIRV_DECORATE(s, id, SpvDecorationStream, varying->stream);
    }
    if (varying->captured)
        decorate_capture(s, varying, id);
    if (is_between_stages(s, varying) && s->options->consumer && !varying->system && !varying->vertices &&
        s->program->interface.stage <= DXL_STAGE_VERTEX) /* older GLSL links by name */
        spirv_name(s, id, work_format(s->work, "varying%u", varying->location));
    else if (s->options->debug_names || (s->options->consumer && !varying->system))
        spirv_name(s, id,
                   work_format(s->work, "%s_%s%u", varying->output ? "out" : "in", varying->semantic,
                               varying->semantic_index));
    return id;
}

static void decorate_interpolation(struct spirv *s, const struct ir_varying *varying, uint32_t id)
{
    bool position = varying->system == IR_SYSTEM_POSITION;
    if (varying->kind == IR_BOOL)
        return;
    if (varying->interpolation & IR_PER_VERTEX) {
        spirv_need(s, SPIRV_BARYCENTRICS);
        SPIRV_DECORATE(s, id, SpvDecorationPerVertexKHR);
        return;
    }
    if (!position && (varying->kind != IR_F32 || varying->interpolation & IR_FLAT)) {
        SPIRV_DECORATE(s, id, SpvDecorationFlat);
        return;
    }

    if (!position && varying->system != IR_SYSTEM_LINEAR_BARYCENTRICS && varying->interpolation & IR_NO_PERSPECTIVE)
        SPIRV_DECORATE(s, id, SpvDecorationNoPerspective);
    if (varying->interpolation & IR_PER_SAMPLE) {
        SPIRV_DECORATE(s, id, SpvDecorationSample);
        spirv_need(s, SPIRV_SAMPLE_RATE);
        s->per_sample = true;
    } else if (varying->interpolation & IR_CENTROID) {
        if (position)
            work_note(s->work, DXL_NOTE_APPROXIMATION, "SV_Position is read at the pixel's centre, not its centroid");
        else
            SPIRV_DECORATE(s, id, SpvDecorationCentroid);
    }
}

/* ---- Locations ---- */

/* Between stages a location may mix kinds, but an attribute or a render target has one format. */
static void check_one_kind(const struct spirv *s, const struct ir_varying *varying)
{
    if (is_between_stages(s, varying) || !varying->component)
        return;
    const struct ir_interface *interface = &s->program->interface;
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *other = &interface->varyings.items[i];
        if (other->system == IR_SYSTEM_NONE && other->output == varying->output &&
            other->location == varying->location && other->blend_source == varying->blend_source &&
            other->kind != varying->kind && other->used && varying->used)
            refuse(s, varying, "shares its register with another type, which Vulkan does not allow here");
    }
}

static uint32_t declare_data(struct spirv *s, const struct ir_varying *varying)
{
    check_one_kind(s, varying);

    uint32_t id = declare_variable(s, varying, 0);
    SPIRV_DECORATE(s, id, SpvDecorationLocation, varying->location);
    if (varying->invariant && varying->output)
        SPIRV_DECORATE(s, id, SpvDecorationInvariant);
    if (varying->component)
        SPIRV_DECORATE(s, id, SpvDecorationComponent, varying->component);
    if (varying->patch)
        SPIRV_DECORATE(s, id, SpvDecorationPatch);
    if (varying->blend_source) {
        spirv_need(s, SPIRV_DUAL_SOURCE);
        SPIRV_DECORATE(s, id, SpvDecorationIndex, varying->blend_source - 1U);
    }
    if (is_pixel_input(s, varying) || (s->options->consumer && varying->output && is_between_stages(s, varying)))
        decorate_interpolation(s, varying, id);
    return id;
}

/* The other languages cannot split a location, and want the same type on both sides of it, as WGSL does. */
static void declare_whole_locations(struct spirv *s, bool output)
{
    const struct ir_interface *interface = &s->program->interface;
    struct wgsl_location locations[WGSL_MOST_LOCATIONS];
    uint32_t variables[WGSL_MOST_LOCATIONS] = {0};
    uint32_t declared = wgsl_locations(interface, output, locations);
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *varying = &interface->varyings.items[i];
        uint32_t at = wgsl_location_of(varying);
        if (varying->output != output || varying->system || varying->captured || at >= WGSL_MOST_LOCATIONS ||
            !(declared >> at & 1) || (output && !varying->used && spirv_stage_is(s, DXL_STAGE_PIXEL)))
            continue;
        struct ir_varying whole = *varying;
        whole.component = 0;
        whole.kind = locations[at].kind;
        whole.width = locations[at].width;
        whole.interpolation = locations[at].interpolation;
        check_one_kind(s, varying);
        variables[at] = variables[at] ? variables[at] : declare_data(s, &whole);
        s->varyings[i].variable = variables[at];
        if (whole.kind != varying->kind || whole.width != varying->width) {
            s->varyings[i].kind = whole.kind;
            s->varyings[i].width = whole.width;
        }
    }
}

static uint8_t checked_location(const struct spirv *s, const struct ir_varying *varying, unsigned location)
{
    if (location > UINT8_MAX)
        refuse(s, varying, "is past the last location");
    return (uint8_t)location;
}

/* Direct3D's streams reuse registers and system values, whereas Vulkan's share one set of both. The stream that is
 * rasterized comes first, and the others follow it, as plain data. */
static void separate_streams(struct spirv *s)
{
    struct ir_interface *interface = &s->program->interface;
    struct ir_varying *end = interface->varyings.items + interface->varyings.count;
    unsigned next = 0;
    for (unsigned turn = 0; turn < 4; turn++) {
        unsigned stream = (interface->rasterized_stream + turn) % 4;
        unsigned first = next;
        for (struct ir_varying *varying = interface->varyings.items; varying < end; varying++) {
            if (varying->output && varying->stream == stream && varying->system == IR_SYSTEM_NONE) {
                varying->location = checked_location(s, varying, first + varying->location);
                next = max_u32(next, varying->location + 1U);
            }
        }
        for (struct ir_varying *varying = interface->varyings.items; turn && varying < end; varying++) {
            if (varying->output && varying->stream == stream && varying->system != IR_SYSTEM_NONE) {
                varying->system = IR_SYSTEM_NONE;
                varying->location = checked_location(s, varying, next++);
            }
        }
    }
}

/* ---- Built-ins ---- */

static uint32_t declare_builtin_number(struct spirv *s, SpvBuiltIn builtin)
{
    uint32_t id = spirv_plain_variable(s, SpvStorageClassInput, IR_U32, 1, 0);
    SPIRV_DECORATE(s, id, SpvDecorationBuiltIn, builtin);
    return id;
}

/* An ID subtracts its base, which the shader may also read by itself. */
static uint32_t draw_base(struct spirv *s, bool of_instance)
{
    uint32_t *id = &s->draw_bases[of_instance];
    spirv_need(s, SPIRV_DRAW_PARAMETERS);
    if (!*id)
        *id = declare_builtin_number(s, builtins[IR_SYSTEM_START_VERTEX + of_instance].builtin);
    return *id;
}

static uint32_t declare_sample_count(struct spirv *s)
{
    uint32_t count = max_u32(s->options->sample_count, 1);
    work_note(s->work, DXL_NOTE_ASSUMPTION,
              "the rasterizer's sample count is specialization constant %d, which is %u unless the host sets it",
              SAMPLE_COUNT_SPEC_ID, count);
    return spirv_spec_constant(s, IR_U32, SAMPLE_COUNT_SPEC_ID, count);
}

static void declare_depth(struct spirv *s, const struct ir_interface *interface)
{
    if (spirv_lacks(s, SPIRV_DEPTH_CLAMP))
        work_note(s->work, DXL_NOTE_APPROXIMATION,
                  "without depthClamp the depth is clamped to 0 to 1, and not to a viewport's narrower range");
    else
        spirv_need(s, SPIRV_DEPTH_CLAMP);
    SPIRV_MODE(s, SpvExecutionModeDepthReplacing);
    if (interface->depth_promise != IR_DEPTH_ANY)
        SPIRV_MODE(s, interface->depth_promise == IR_DEPTH_GREATER ? SpvExecutionModeDepthGreater
                                                                   : SpvExecutionModeDepthLess);
}

/* What a system value brings with it, beyond its row of the table. */
static void declare_companions(struct spirv *s, uint32_t index, uint32_t id)
{
    const struct ir_interface *interface = &s->program->interface;
    const struct ir_varying *varying = &interface->varyings.items[index];
    switch (varying->system) {
    case IR_SYSTEM_POSITION:
        if (varying->output)
            SPIRV_DECORATE(s, id, SpvDecorationInvariant);
        break;
    case IR_SYSTEM_LAYER:
    case IR_SYSTEM_VIEWPORT:
    case IR_SYSTEM_PRIMITIVE_ID:
        if (varying->output && !spirv_stage_is(s, DXL_STAGE_GEOMETRY))
            spirv_need(s, SPIRV_EARLY_LAYER);
        if (is_pixel_input(s, varying) && varying->system != IR_SYSTEM_VIEWPORT)
            spirv_need(s, SPIRV_GEOMETRY);
        break;
    case IR_SYSTEM_VERTEX_ID:
    case IR_SYSTEM_INSTANCE_ID:
        if (!varying->with_base)
            s->varyings[index].base = draw_base(s, varying->system == IR_SYSTEM_INSTANCE_ID);
        break;
    case IR_SYSTEM_VIEW_ID:
        if (spirv_stage_is(s, DXL_STAGE_GEOMETRY))
            spirv_need(s, SPIRV_GEOMETRY_VIEWS);
        else if (spirv_stage_is(s, DXL_STAGE_HULL) || spirv_stage_is(s, DXL_STAGE_DOMAIN))
            spirv_need(s, SPIRV_TESSELLATION_VIEWS);
        break;
    case IR_SYSTEM_SHADING_RATE:
        if (spirv_stage_is(s, DXL_STAGE_DOMAIN))
            refuse(s, varying, "sets the shading rate, which Vulkan takes from no domain shader");
        if (varying->output)
            spirv_need(s, SPIRV_PRIMITIVE_RATE);
        break;
    case IR_SYSTEM_POINT_SIZE:
        if (!spirv_stage_is(s, DXL_STAGE_VERTEX))
            spirv_need(s, spirv_stage_is(s, DXL_STAGE_GEOMETRY) ? SPIRV_GEOMETRY_POINTS : SPIRV_TESSELLATION_POINTS);
        break;
    case IR_SYSTEM_SAMPLE_INDEX:
        s->per_sample = true;
        break;
    case IR_SYSTEM_DEPTH:
        declare_depth(s, interface);
        break;
    case IR_SYSTEM_STENCIL_REF:
        SPIRV_MODE(s, SpvExecutionModeStencilRefReplacingEXT);
        break;
    case IR_SYSTEM_TESS_OUTER:
    case IR_SYSTEM_TESS_INNER:
        SPIRV_DECORATE(s, id, SpvDecorationPatch);
        break;
    case IR_SYSTEM_INVOCATION_ID:
        s->invocation_id = id;
        break;
    default:
        break;
    }
}

static bool share_builtin(const struct ir_varying *a, const struct ir_varying *b)
{
    return a->system == b->system && a->output == b->output;
}

static uint32_t array_length(const struct spirv *s, const struct ir_varying *varying)
{
    if (!spirv_is_array_part(varying))
        return 0;

    const struct ir_interface *interface = &s->program->interface;
    uint32_t length = builtins[varying->system].length;
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *part = &interface->varyings.items[i];
        if (share_builtin(part, varying))
            length = max_u32(length, part->element + part->width);
    }
    return length;
}

static uint32_t declare_builtin(struct spirv *s, uint32_t index)
{
    const struct ir_interface *interface = &s->program->interface;
    const struct ir_varying *varying = &interface->varyings.items[index];
    if (varying->system == IR_SYSTEM_START_VERTEX || varying->system == IR_SYSTEM_START_INSTANCE)
        return draw_base(s, varying->system == IR_SYSTEM_START_INSTANCE);
    SpvBuiltIn builtin = builtins[varying->system].builtin;
    if (is_pixel_input(s, varying) && varying->system == IR_SYSTEM_POSITION)
        builtin = SpvBuiltInFragCoord;
    else if (varying->output && varying->system == IR_SYSTEM_SHADING_RATE)
        builtin = SpvBuiltInPrimitiveShadingRateKHR;
    uint32_t id = declare_variable(s, varying, array_length(s, varying));
    SPIRV_DECORATE(s, id, SpvDecorationBuiltIn, builtin);
    spirv_need(s, builtins[varying->system].feature);
    if (is_pixel_input(s, varying))
        decorate_interpolation(s, varying, id);
    declare_companions(s, index, id);
    return id;
}

/* An unwritten depth or coverage would be undefined, where leaving it out keeps the pipeline's own. */
static bool is_declared(const struct spirv *s, const struct ir_varying *varying)
{
    if (varying->used || varying->forced || varying->captured)
        return true;
    const uint32_t passed_on =
        1U << IR_SYSTEM_NONE | 1U << IR_SYSTEM_POSITION | 1U << IR_SYSTEM_CLIP_DISTANCE | 1U << IR_SYSTEM_CULL_DISTANCE;
    return varying->output && passed_on >> varying->system & 1 && !spirv_stage_is(s, DXL_STAGE_PIXEL);
}

void spirv_declare_varyings(struct spirv *s)
{
    const struct ir_interface *interface = &s->program->interface;
    s->varyings = WORK_ZEROED(s->work, struct spirv_varying, interface->varyings.count);
    if (spirv_stage_is(s, DXL_STAGE_GEOMETRY)) /* a signature may name a stream that the code does not */
        separate_streams(s);

    for (unsigned output = 0; s->options->consumer && output < 2; output++)
        declare_whole_locations(s, output);

    uint32_t declared[2][IR_SYSTEM_COUNT] = {{0}};
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *varying = &interface->varyings.items[i];
        if (s->varyings[i].variable || !is_declared(s, varying))
            continue;
        if (varying->captured && spirv_is_array_part(varying))
            refuse(s, varying, "is part of a built-in array, which Vulkan captures only whole");
        uint32_t *id = &declared[varying->output][varying->system];
        if (varying->system == IR_SYSTEM_NONE)
            *id = declare_data(s, varying);
        else if (!*id)
            *id = varying->system == IR_SYSTEM_SAMPLE_COUNT ? declare_sample_count(s) : declare_builtin(s, i);
        s->varyings[i].variable = *id;
    }

    if (spirv_stage_is(s, DXL_STAGE_HULL) && !s->invocation_id)
        s->invocation_id = declare_builtin_number(s, SpvBuiltInInvocationId);
    if (s->per_sample && declared[0][IR_SYSTEM_COVERAGE])
        work_note(s->work, DXL_NOTE_APPROXIMATION,
                  "SV_Coverage holds only the sample that is being shaded, and not the whole pixel's");
}
