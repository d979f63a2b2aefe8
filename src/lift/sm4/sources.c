/* Reading an instruction's sources. */
#include "lift/sm4/operands.h"
#include "lift/sm4/resources.h"
#include "lift/sm4/varyings.h"

static void check_ever_written(struct lifter *l, uint32_t number)
{
    if (!sm4(l)->ever_written) {
        sm4(l)->ever_written = WORK_ZEROED(l->work, uint8_t, SM4_MOST_TEMPS);
        struct dxbc_program code;
        dxbc_program_read(l->work, sm4(l)->container, &code);
        for (const struct dxbc_instruction *insn = code.instructions; insn < code.instructions + code.count; insn++) {
            for (unsigned i = 0; i < insn->destination_count; i++) {
                if (insn->operands[i].type == DXBC_OPERAND_TEMP && insn->operands[i].index[0] < SM4_MOST_TEMPS)
                    sm4(l)->ever_written[insn->operands[i].index[0]] = true;
            }
        }
    }
    if (!sm4(l)->ever_written[number])
        LIFT_REPAIR(l, "r%u is read but never written, and counts as 0", number);
    sm4(l)->ever_written[number] = true;
}

static inline const struct lift_vector *temp_source(struct lifter *l, const struct dxbc_operand *operand)
{
    if (operand->relative)
        LIFT_MALFORMED(l, "a temporary register cannot be indexed");
    uint32_t slot = sm4_temp_slot(l, operand->index[0]);
    const struct lift_vector *vector = &l->registers.items[slot];
    if (!(vector->at[0] | vector->at[1] | vector->at[2] | vector->at[3]))
        check_ever_written(l, operand->index[0]);
    return vector;
}

static ir_ref immediate(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    const struct mask_list *of = &mask_lists[mask];
    const uint32_t *value = operand->value;
    if (of->top == 4)
        return lift_word(l, value[of->at[0]]);
    unsigned scalar_width = operand->type == DXBC_OPERAND_IMMEDIATE64 ? 2 : 1;
    if (operand->selection == DXBC_SELECT_SCALAR && mask_width(mask) > scalar_width)
        LIFT_REPAIR(l, "a scalar immediate is read as a vector, and goes to every component");
    const uint32_t words[] = {value[of->at[0]], value[of->at[1]], value[of->at[2]], value[of->at[3]]};
    return ir_constants(&l->b, words, mask_width(mask));
}

/* Components that a narrow value lacks read as its last. */
static ir_ref pick(ir_ref value, ir_ref picks)
{
    static const uint8_t padded[] = {0, 0x00, 0x54, 0xa4, 0xe4}; /* xxxx, xyyy, xyzz, xyzw */
    return ir_swizzle(ir_swizzle(value, ir_ref_of(0, padded[ir_width(value)], 4)), picks);
}

static void expect_declared(struct lifter *l, unsigned type)
{
    if (!(sm4_declared(l)->types >> type & 1))
        LIFT_REPAIR(l, "%s is read but not declared", dxbc_operand_types[type].name);
}

/* Each kind of phase has its own name for the number of its instance. */
static ir_ref phase_instance(struct lifter *l, unsigned type, unsigned width)
{
    unsigned own = type == DXBC_OPERAND_INPUT_FORK_INSTANCE_ID   ? DXBC_OP_HS_FORK_PHASE
                   : type == DXBC_OPERAND_INPUT_JOIN_INSTANCE_ID ? DXBC_OP_HS_JOIN_PHASE
                                                                 : DXBC_OP_HS_CONTROL_POINT_PHASE;
    if (l->stage != DXL_STAGE_HULL)
        LIFT_MALFORMED(l, "this stage has no %s", dxbc_operand_types[type].name);
    unsigned phase = sm4(l)->phases.items[sm4(l)->phase].opcode;
    if (phase != own)
        LIFT_REPAIR(l, "%s is read in another kind of phase, and counts that phase's instances",
                    dxbc_operand_types[type].name);
    else
        expect_declared(l, type);
    return phase == DXBC_OP_HS_CONTROL_POINT_PHASE ? ir_splat(lift_system_value(l, IR_SYSTEM_INVOCATION_ID), width)
                                                   : ir_constant(&l->b, sm4(l)->instance, width);
}

/* The recursion is bounded: indices nest at most DXBC_DEEPEST_INDEX deep. */
static ir_ref rare_source(struct lifter *l, const struct dxbc_operand *operand, ir_ref picks)
{
    switch (operand->type) {
    case DXBC_OPERAND_INPUT:
    case DXBC_OPERAND_INPUT_CONTROL_POINT:
    case DXBC_OPERAND_OUTPUT_CONTROL_POINT:
    case DXBC_OPERAND_INPUT_PATCH_CONSTANT:
    case DXBC_OPERAND_OUTPUT:
        return sm4_input(l, operand, picks, (struct lift_reading){IR_INPUT, IR_NONE});
    case DXBC_OPERAND_INDEXABLE_TEMP:
    case DXBC_OPERAND_IMMEDIATE_CONSTANT_BUFFER:
        return sm4_array_source(l, operand, picks);
    case DXBC_OPERAND_THIS_POINTER:
        return ir_swizzle(sm4_instance(l, sm4_index(l, operand, 0), 0), picks);
    case DXBC_OPERAND_OUTPUT_CONTROL_POINT_ID:
    case DXBC_OPERAND_INPUT_FORK_INSTANCE_ID:
    case DXBC_OPERAND_INPUT_JOIN_INSTANCE_ID:
        return phase_instance(l, operand->type, ir_width(picks));
    case DXBC_OPERAND_CYCLE_COUNTER:
        return pick(ir_append(&l->b, &(struct ir_insn){.op = IR_CLOCK, .kind = IR_U32, .width = 2}), picks);
    default:
        break;
    }
    enum ir_system system = sm4_operand_system(l, operand->type);
    if (!system)
        LIFT_MALFORMED(l, "`%s` cannot be read as a value", dxbc_operand_types[operand->type].name);
    expect_declared(l, operand->type);
    return pick(lift_system_value(l, system), picks);
}

static ir_ref other_source(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    ir_ref picks = sm4_picks(operand, mask);
    sm4_expect_swizzle(l, operand);
    if (operand->type == DXBC_OPERAND_CONSTANT_BUFFER)
        return ir_swizzle(sm4_constant_register(l, operand), picks);
    if (operand->type == DXBC_OPERAND_TEMP)
        return lift_gather(l, temp_source(l, operand), picks);
    return rare_source(l, operand, picks);
}

static inline ir_ref raw_source(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    _Static_assert(DXBC_OPERAND_TEMP == 0 && DXBC_OPERAND_INPUT == 1, "one comparison finds both");
    if (operand->type > DXBC_OPERAND_INPUT)
        return dxbc_is_immediate(operand) ? immediate(l, operand, mask) : other_source(l, operand, mask);
    bool is_plain = !operand->relative && operand->index_count == 1 && operand->selection != DXBC_SELECT_MASK;
    ir_ref whole = is_plain ? sm4_plain_source(l, operand->type, operand->index[0], operand->swizzle, mask) : IR_NONE;
    return whole ? whole : other_source(l, operand, mask);
}

ir_ref sm4_raw(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    return raw_source(l, operand, mask);
}

ir_ref sm4_index(struct lifter *l, const struct dxbc_operand *operand, unsigned index)
{
    const struct dxbc_operand *relative = dxbc_relative(operand, index);
    if (!relative)
        return lift_word(l, operand->index[index]);
    return ir_with(&l->b, IR_IADD, sm4_integer(l, relative, 1), operand->index[index]);
}

static ir_ref integer_modifiers(struct lifter *l, unsigned modifier, ir_ref value)
{
    value = ir_bits(&l->b, value);
    if (modifier & DXBC_MODIFIER_ABS)
        LIFT_MALFORMED(l, "an integer operand cannot take an absolute value");
    return modifier ? ir_unary(&l->b, IR_INEG, value) : value;
}

static inline bool is_ready(const struct lifter *l, const struct dxbc_operand *operand, ir_ref value)
{
    return !operand->modifier && !ir_is_bool(l->program, value);
}

ir_ref sm4_integer(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    ir_ref value = sm4_raw(l, operand, mask);
    return is_ready(l, operand, value) ? value : integer_modifiers(l, operand->modifier, value);
}

ir_ref sm4_float_modifiers(struct lifter *l, unsigned modifier, ir_ref value)
{
    value = ir_bits(&l->b, value);
    if (modifier & DXBC_MODIFIER_ABS)
        value = ir_unary(&l->b, IR_FABS, value);
    return modifier & DXBC_MODIFIER_NEG ? ir_unary(&l->b, IR_FNEG, value) : value;
}

ir_ref sm4_float(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    ir_ref value = sm4_raw(l, operand, mask);
    return is_ready(l, operand, value) ? value : sm4_float_modifiers(l, operand->modifier, value);
}

void sm4_sources(struct lifter *l, const struct dxbc_instruction *insn, bool floats, unsigned mask, ir_ref *sources)
{
    const struct dxbc_operand *end = insn->operands + insn->operand_count;
    for (const struct dxbc_operand *operand = dxbc_source(insn, 0); operand < end; operand++) {
        ir_ref value = raw_source(l, operand, mask);
        *sources++ = is_ready(l, operand, value)
                         ? value
                         : (floats ? sm4_float_modifiers : integer_modifiers)(l, operand->modifier, value);
    }
}

ir_ref sm4_moved(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    return operand->modifier ? sm4_float(l, operand, mask) : sm4_raw(l, operand, mask);
}

/* Neither modifier turns an integer into 0, or 0 into anything else. */
ir_ref sm4_test(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    return ir_test(&l->b, sm4_raw(l, operand, mask));
}

/* A plain move between registers only renames components. */
void sm4_move(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    (void)op;
    const struct dxbc_operand *source = dxbc_source(insn, 0);
    if (source->type != DXBC_OPERAND_TEMP || source->modifier || dxbc_saturates(insn)) {
        sm4_result(l, insn, sm4_moved(l, source, insn->operands[0].mask));
        return;
    }
    sm4_expect_swizzle(l, source);
    const struct lift_vector *from = temp_source(l, source);
    const struct lift_vector vector = {{from->at[dxbc_component(source, 0)], from->at[dxbc_component(source, 1)],
                                        from->at[dxbc_component(source, 2)], from->at[dxbc_component(source, 3)]}};
    sm4_write_vector(l, insn->operands, &vector);
}
