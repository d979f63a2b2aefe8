/* Reading sources and writing destinations. */
#include "lift/lifter.h"

uint32_t lift_temp_slot(struct lifter *l, uint32_t number)
{
    if (UNLIKELY(number >= l->registers.count - LIFT_TEMPS)) {
        if (number >= LIFT_MOST_TEMPS)
            LIFT_MALFORMED(l, "r%u is past the last of Direct3D's %u temporary registers", number, LIFT_MOST_TEMPS);
        LIFT_REPAIR(l, "temporary registers are used beyond dcl_temps");
        while (l->registers.count <= LIFT_TEMPS + number)
            *ARRAY_PUSH(l->work, l->registers) = (struct lift_lanes){0};
    }
    return LIFT_TEMPS + number;
}

static void check_ever_written(struct lifter *l, uint32_t number)
{
    if (!l->ever_written) {
        l->ever_written = WORK_ZEROED(l->work, uint8_t, LIFT_MOST_TEMPS);
        for (const struct dxbc_instruction *insn = l->code.instructions; insn < l->code.instructions + l->code.count;
             insn++) {
            for (unsigned i = 0; i < insn->destination_count; i++) {
                if (insn->operands[i].type == DXBC_OPERAND_TEMP && insn->operands[i].index[0] < LIFT_MOST_TEMPS)
                    l->ever_written[insn->operands[i].index[0]] = true;
            }
        }
    }
    if (!l->ever_written[number])
        LIFT_REPAIR(l, "r%u is read but never written, and counts as 0", number);
    l->ever_written[number] = true;
}

/* The operand for lanes that all come from one value, or IR_NONE. */
static inline ir_ref swizzle_of(const struct lift_lanes *lanes, ir_ref picks)
{
    ir_ref first = lanes->at[picks & 3];
    unsigned swizzle = 0, shift = 0, differences = 0;
    for (; picks > 1; picks >>= 2, shift += 2) {
        ir_ref lane = lanes->at[picks & 3];
        differences |= lane ^ first;
        swizzle |= (lane & 3) << shift;
    }
    return first && !ir_value(differences) ? (first & ~0x1ffU) | 1U << shift | swizzle : IR_NONE;
}

ir_ref lift_gather(struct lifter *l, const struct lift_lanes *lanes, ir_ref picks)
{
    ir_ref whole = swizzle_of(lanes, picks);
    if (whole)
        return whole;
    ir_ref picked[4];
    unsigned count = 0;
    for (; picks > 1; picks >>= 2)
        picked[count++] = lanes->at[picks & 3] ? lanes->at[picks & 3] : lift_word(l, 0);
    return ir_join(&l->b, picked, count);
}

static const struct lift_lanes *temp_source(struct lifter *l, const struct dxbc_operand *operand)
{
    if (UNLIKELY(operand->relative))
        LIFT_MALFORMED(l, "a temporary register cannot be indexed");
    uint32_t slot = lift_temp_slot(l, operand->index[0]);
    const struct lift_lanes *lanes = &l->registers.items[slot];
    if (UNLIKELY(!(lanes->at[0] | lanes->at[1] | lanes->at[2] | lanes->at[3])))
        check_ever_written(l, operand->index[0]);
    return lanes;
}

static ir_ref immediate(struct lifter *l, const struct dxbc_operand *operand, ir_ref picks)
{
    unsigned scalar_lanes = operand->type == DXBC_OPERAND_IMMEDIATE64 ? 2 : 1;
    if (UNLIKELY(operand->selection == DXBC_SELECT_SCALAR && ir_width(picks) > scalar_lanes))
        LIFT_REPAIR(l, "a scalar immediate is read as a vector, and goes to every lane");
    uint32_t words[4];
    unsigned count = 0;
    for (; picks > 1; picks >>= 2)
        words[count++] = operand->value[picks & 3];
    return ir_constants(&l->b, words, count);
}

/* Lanes that a narrow value lacks read as its last. */
static ir_ref pick(ir_ref value, ir_ref picks)
{
    unsigned swizzle = 0;
    for (unsigned i = 0; i < 4; i++)
        swizzle |= ir_lane(value, min_u32(i, ir_width(value) - 1)) << 2 * i;
    return ir_swizzle(ir_ref_of(ir_value(value), swizzle, 4), picks);
}

static void expect_declared(struct lifter *l, unsigned type)
{
    if (!(lift_declared(l)->types >> type & 1))
        LIFT_REPAIR(l, "%s is read but not declared", dxbc_operand_types[type].name);
}

/* Each kind of phase has its own name for the number of its instance. */
static ir_ref phase_instance(struct lifter *l, unsigned type, unsigned lanes)
{
    unsigned own = type == DXBC_OPERAND_INPUT_FORK_INSTANCE_ID   ? DXBC_OP_HS_FORK_PHASE
                   : type == DXBC_OPERAND_INPUT_JOIN_INSTANCE_ID ? DXBC_OP_HS_JOIN_PHASE
                                                                 : DXBC_OP_HS_CONTROL_POINT_PHASE;
    if (l->code.stage != DXL_STAGE_HULL)
        LIFT_MALFORMED(l, "this stage has no %s", dxbc_operand_types[type].name);
    unsigned phase = l->phases.items[l->phase].opcode;
    if (phase != own)
        LIFT_REPAIR(l, "%s is read in another kind of phase, and counts that phase's instances",
                    dxbc_operand_types[type].name);
    else
        expect_declared(l, type);
    return phase == DXBC_OP_HS_CONTROL_POINT_PHASE ? ir_splat(lift_system_value(l, IR_SYSTEM_INVOCATION_ID), lanes)
                                                   : ir_constant(&l->b, l->instance, lanes);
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
        return lift_input(l, operand, picks, (struct lift_sampling){IR_INPUT, IR_NONE});
    case DXBC_OPERAND_INDEXABLE_TEMP:
    case DXBC_OPERAND_IMMEDIATE_CONSTANT_BUFFER:
        return lift_array_source(l, operand, picks);
    case DXBC_OPERAND_THIS_POINTER:
        return ir_swizzle(lift_instance(l, lift_index(l, operand, 0), 0), picks);
    case DXBC_OPERAND_OUTPUT_CONTROL_POINT_ID:
    case DXBC_OPERAND_INPUT_FORK_INSTANCE_ID:
    case DXBC_OPERAND_INPUT_JOIN_INSTANCE_ID:
        return phase_instance(l, operand->type, ir_width(picks));
    case DXBC_OPERAND_CYCLE_COUNTER:
        return pick(ir_append(&l->b, &(struct ir_insn){.op = IR_CLOCK, .kind = IR_U32, .lanes = 2}), picks);
    default:
        break;
    }
    enum ir_system system = lift_operand_system(l, operand->type);
    if (!system)
        LIFT_MALFORMED(l, "`%s` cannot be read as a value", dxbc_operand_types[operand->type].name);
    expect_declared(l, operand->type);
    return pick(lift_system_value(l, system), picks);
}

ir_ref lift_raw(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    ir_ref picks = lift_picks(operand, mask);
    if (dxbc_is_immediate(operand))
        return immediate(l, operand, picks);
    lift_expect_swizzle(l, operand);
    if (operand->type == DXBC_OPERAND_TEMP)
        return lift_gather(l, temp_source(l, operand), picks);
    if (operand->type == DXBC_OPERAND_CONSTANT_BUFFER)
        return ir_swizzle(lift_constant_register(l, operand), picks);
    if (operand->type == DXBC_OPERAND_INPUT && operand->index_count == 1 && !operand->relative &&
        operand->index[0] < LIFT_IO_REGISTERS) {
        ir_ref whole = swizzle_of(&l->registers.items[LIFT_INPUTS + operand->index[0]], picks);
        if (whole)
            return whole;
    }
    return rare_source(l, operand, picks);
}

ir_ref lift_index(struct lifter *l, const struct dxbc_operand *operand, unsigned index)
{
    const struct dxbc_operand *relative = dxbc_relative(operand, index);
    if (!relative)
        return lift_word(l, operand->index[index]);
    return ir_with(&l->b, IR_IADD, lift_integer(l, relative, 1), operand->index[index]);
}

ir_ref lift_integer(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    ir_ref value = ir_bits(&l->b, lift_raw(l, operand, mask));
    if (UNLIKELY(operand->modifier & DXBC_MODIFIER_ABS))
        LIFT_MALFORMED(l, "an integer operand cannot take an absolute value");
    return operand->modifier ? ir_unary(&l->b, IR_INEG, value) : value;
}

ir_ref lift_float_modifiers(struct lifter *l, const struct dxbc_operand *operand, ir_ref value)
{
    value = ir_bits(&l->b, value);
    if (operand->modifier & DXBC_MODIFIER_ABS)
        value = ir_unary(&l->b, IR_FABS, value);
    return operand->modifier & DXBC_MODIFIER_NEG ? ir_unary(&l->b, IR_FNEG, value) : value;
}

ir_ref lift_float(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    return lift_float_modifiers(l, operand, lift_raw(l, operand, mask));
}

ir_ref lift_moved(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    return operand->modifier ? lift_float(l, operand, mask) : lift_raw(l, operand, mask);
}

/* Neither modifier turns an integer into 0, or 0 into anything else. */
ir_ref lift_test(struct lifter *l, const struct dxbc_operand *operand, unsigned mask)
{
    return ir_test(&l->b, lift_raw(l, operand, mask));
}

static ir_ref destination_index(struct lifter *l, const struct dxbc_operand *destination)
{
    if (destination->type == DXBC_OPERAND_INDEXABLE_TEMP)
        return lift_index(l, destination, 1);
    return destination->relative ? lift_index(l, destination, 0) : IR_NONE;
}

static void write_at(struct lifter *l, const struct dxbc_operand *destination, ir_ref index,
                     const struct lift_lanes *lanes)
{
    if (destination->type == DXBC_OPERAND_TEMP && !index) {
        uint32_t slot = lift_temp_slot(l, destination->index[0]);
        for (unsigned left = destination->mask; left; left &= left - 1)
            l->registers.items[slot].at[lowest_bit(left)] = lanes->at[lowest_bit(left)];
    } else if (destination->type == DXBC_OPERAND_INDEXABLE_TEMP) {
        lift_array_store(l, destination, index, lanes);
    } else if (destination->type != DXBC_OPERAND_NULL) {
        lift_output(l, destination, index, lanes);
    }
}

void lift_write_lanes(struct lifter *l, const struct dxbc_operand *destination, const struct lift_lanes *lanes)
{
    write_at(l, destination, destination_index(l, destination), lanes);
}

void lift_write_both(struct lifter *l, const struct dxbc_instruction *insn, ir_ref first, ir_ref second)
{
    ir_ref values[2] = {first, second};
    ir_ref indices[2];
    for (unsigned i = 0; i < 2; i++)
        indices[i] = destination_index(l, &insn->operands[i]);
    for (unsigned i = 0; i < 2; i++) {
        struct lift_lanes lanes = {0};
        if (!insn->operands[i].mask)
            continue;
        lift_assign(&lanes, insn->operands[i].mask, values[i]);
        write_at(l, &insn->operands[i], indices[i], &lanes);
    }
}

ir_ref lift_saturated(struct lifter *l, const struct dxbc_instruction *insn, ir_ref value)
{
    return dxbc_saturates(insn) && value ? ir_unary(&l->b, IR_SATURATE, ir_bits(&l->b, value)) : value;
}

void lift_result(struct lifter *l, const struct dxbc_instruction *insn, ir_ref value)
{
    const struct dxbc_operand *destination = insn->operands;
    value = lift_saturated(l, insn, value);
    if (destination->type == DXBC_OPERAND_TEMP && !destination->relative) {
        uint32_t slot = lift_temp_slot(l, destination->index[0]);
        lift_assign(&l->registers.items[slot], destination->mask, value);
        return;
    }
    struct lift_lanes lanes = {0};
    lift_assign(&lanes, destination->mask, value);
    lift_write_lanes(l, destination, &lanes);
}

/* A plain move between registers only renames lanes. */
void lift_move(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    (void)op;
    const struct dxbc_operand *source = dxbc_source(insn, 0);
    if (source->type != DXBC_OPERAND_TEMP || source->modifier || dxbc_saturates(insn)) {
        lift_result(l, insn, lift_moved(l, source, insn->operands[0].mask));
        return;
    }
    lift_expect_swizzle(l, source);
    const struct lift_lanes *from = temp_source(l, source);
    struct lift_lanes lanes;
    for (unsigned i = 0; i < 4; i++)
        lanes.at[i] = from->at[dxbc_lane(source, i)];
    lift_write_lanes(l, insn->operands, &lanes);
}
