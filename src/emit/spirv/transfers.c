/* Reads, writes and interpolates varyings, and corrects the built-ins whose meaning differs from Direct3D's. */
#include "emit/spirv/instructions.h"

#define WHOLE_VARYING 4U /* in place of a component */

static const struct ir_varying *varying_of(const struct spirv *s, const struct ir_insn *insn)
{
    return &s->program->interface.varyings.items[insn->imm];
}

/* Whether the varying is some components of its variable, and is reached one by one. */
static bool is_part(const struct spirv *s, const struct ir_insn *insn)
{
    return spirv_is_array_part(varying_of(s, insn)) || s->varyings[insn->imm].width;
}

/* The kind of its variable. */
static enum ir_kind stored_kind(const struct spirv *s, const struct ir_insn *insn)
{
    return s->varyings[insn->imm].width ? s->varyings[insn->imm].kind : varying_of(s, insn)->kind;
}

/* `vertex` is an ID, or 0 if the varying has none. */
static uint32_t chain_to(struct spirv *s, const struct ir_insn *insn, uint32_t vertex, unsigned component)
{
    const struct ir_varying *varying = varying_of(s, insn);
    uint32_t chain[3] = {s->varyings[insn->imm].variable};
    unsigned length = 1;
    if (vertex)
        chain[length++] = vertex;
    unsigned first = spirv_is_array_part(varying) ? varying->element : is_part(s, insn) ? varying->component : 0;
    if (component != WHOLE_VARYING)
        chain[length++] = spirv_number(s, first + component);

    SpvStorageClass storage = varying->output ? SpvStorageClassOutput : SpvStorageClassInput;
    uint32_t type = spirv_pointer(s, storage, stored_kind(s, insn), component == WHOLE_VARYING ? varying->width : 1);
    return spirv_result(s, SpvOpAccessChain, type, chain, length);
}

static inline uint32_t pointer_to(struct spirv *s, const struct ir_insn *insn, uint32_t vertex, unsigned component)
{
    return vertex || component != WHOLE_VARYING ? chain_to(s, insn, vertex, component)
                                                : s->varyings[insn->imm].variable;
}

static uint32_t invert_w(struct spirv *s, uint32_t position)
{
    uint32_t scalar = spirv_type(s, IR_F32, 1);
    uint32_t w = SPIRV_RESULT(s, SpvOpCompositeExtract, scalar, position, 3);
    w = SPIRV_RESULT(s, SpvOpFDiv, scalar, spirv_scalar(s, IR_F32, float_to_bits(1)), w);
    return SPIRV_RESULT(s, SpvOpCompositeInsert, spirv_type(s, IR_F32, 4), w, position, 3);
}

void spirv_read_varying(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    const struct ir_varying *varying = varying_of(s, insn);
    const struct spirv_varying *declared = &s->varyings[insn->imm];
    if (varying->system == IR_SYSTEM_SAMPLE_COUNT) {
        spirv_define(s, value, declared->variable, IR_U32, 1);
        return;
    }

    /* Where an access chain is needed anyway, it may as well lead to the only component that is read. */
    uint32_t vertex = varying->vertices ? spirv_operand(s, insn->vertex, IR_U32) : 0;
    if (is_part(s, insn) || (vertex && varying->width > 1 && mask_width(insn->read) == 1)) {
        uint32_t type = spirv_type(s, stored_kind(s, insn), 1);
        uint32_t component_0 = spirv_scatter(s, value, stored_kind(s, insn), insn->read);
        for (unsigned rest = insn->read; rest; rest &= rest - 1)
            SPIRV_DO(s, SpvOpLoad, type, component_0 + lowest_bit(rest), pointer_to(s, insn, vertex, lowest_bit(rest)));
        return;
    }

    uint32_t type = spirv_type(s, varying->kind, varying->width);
    uint32_t id = SPIRV_RESULT(s, SpvOpLoad, type, pointer_to(s, insn, vertex, WHOLE_VARYING));
    if (declared->base)
        id = SPIRV_RESULT(s, SpvOpISub, type, id, SPIRV_RESULT(s, SpvOpLoad, type, declared->base));
    if (varying->system == IR_SYSTEM_POSITION && insn->read & 8 && spirv_stage_is(s, DXL_STAGE_PIXEL))
        id = invert_w(s, id);
    spirv_define(s, value, id, varying->kind, varying->width);
}

static uint32_t own_control_point(struct spirv *s)
{
    /* The nop that starts every program has no forms of its own. */
    uint32_t id = spirv_recall(s, 0);
    return id ? id : spirv_remember(s, 0, SPIRV_RESULT(s, SpvOpLoad, spirv_type(s, IR_U32, 1), s->invocation_id));
}

void spirv_write_varying(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    (void)value;
    const struct ir_varying *varying = varying_of(s, insn);
    uint32_t vertex = varying->vertices ? own_control_point(s) : 0;
    if (!is_part(s, insn)) {
        uint32_t data = spirv_operand(s, insn->written, varying->kind);
        SPIRV_DO(s, SpvOpStore, pointer_to(s, insn, vertex, WHOLE_VARYING), data);
        return;
    }
    for (unsigned component = 0; component < varying->width; component++) {
        uint32_t data = spirv_operand(s, ir_slice(insn->written, component, 1), stored_kind(s, insn));
        SPIRV_DO(s, SpvOpStore, pointer_to(s, insn, vertex, component), data);
    }
}

static uint32_t interpolate(struct spirv *s, const struct ir_insn *insn, unsigned component)
{
    uint32_t pointer = pointer_to(s, insn, 0, component);
    uint32_t type = spirv_type(s, IR_F32, component == WHOLE_VARYING ? insn->width : 1);
    if (insn->op == IR_AT_CENTROID)
        return SPIRV_GLSL(s, GLSLstd450InterpolateAtCentroid, type, pointer);
    bool at_sample = insn->op == IR_AT_SAMPLE;
    uint32_t place = spirv_operand(s, insn->place, !at_sample ? IR_F32 : s->options->consumer ? IR_I32 : IR_U32);
    return SPIRV_GLSL(s, at_sample ? GLSLstd450InterpolateAtSample : GLSLstd450InterpolateAtOffset, type, pointer,
                      place);
}

void spirv_interpolate(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    spirv_need(s, SPIRV_INTERPOLATION);
    bool by_component = is_part(s, insn);
    unsigned count = by_component ? insn->width : 1;
    uint32_t parts[4] = {0};
    for (unsigned i = 0; i < count; i++)
        parts[i] = interpolate(s, insn, by_component ? i : WHOLE_VARYING);
    uint32_t id = parts[0];
    if (count > 1)
        id = spirv_result(s, SpvOpCompositeConstruct, spirv_type(s, IR_F32, count), parts, count);
    spirv_define(s, value, id, IR_F32, insn->width);
}
