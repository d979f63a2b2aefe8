/* Reading inputs and writing outputs.
 *
 * Output registers are tracked like temporaries, and stored at each exit or emit. A register that is picked at run
 * time, within a declared range, becomes a chain of selects: it folds away whenever the index turns out constant. */
#include "lift/budget.h"
#include "lift/sm4/operands.h"
#include "lift/sm4/varyings.h"

enum lift_file sm4_file_of(struct lifter *l, const struct dxbc_operand *operand)
{
    bool hull = l->stage == DXL_STAGE_HULL;
    bool arrayed = hull || l->stage == DXL_STAGE_DOMAIN || l->stage == DXL_STAGE_GEOMETRY;
    switch (operand->type) {
    case DXBC_OPERAND_INPUT:
    case DXBC_OPERAND_INPUT_CONTROL_POINT:
        if (operand->index_count == 1 + arrayed)
            return LIFT_FILE_INPUT;
        break;
    case DXBC_OPERAND_OUTPUT:
        if (hull && sm4(l)->phases.items[sm4(l)->phase].opcode != DXBC_OP_HS_CONTROL_POINT_PHASE)
            return LIFT_FILE_PATCH;
        return LIFT_FILE_OUTPUT + sm4(l)->stream;
    case DXBC_OPERAND_OUTPUT_CONTROL_POINT:
        if (hull)
            return LIFT_FILE_OUTPUT;
        break;
    case DXBC_OPERAND_INPUT_PATCH_CONSTANT:
        if (hull || l->stage == DXL_STAGE_DOMAIN)
            return LIFT_FILE_PATCH;
        break;
    default:
        break;
    }
    LIFT_MALFORMED(l, "`%s` with %u indices is no input or output of this stage",
                   dxbc_operand_types[operand->type].name, operand->index_count);
}

/* One that is not declared is left to sm4_input(), which notes that. */
void sm4_load_inputs(struct lifter *l)
{
    uint32_t declared = *sm4_declared_registers(l, DXBC_OPERAND_INPUT);
    for (uint32_t i = 0; i < l->interface->varyings.count; i++) {
        const struct ir_varying *varying = &l->interface->varyings.items[i];
        if (!varying->output && !varying->vertices && varying->reg != IR_NO_REGISTER && declared >> varying->reg & 1)
            lift_assign(&l->registers.items[SM4_INPUTS + varying->reg], lift_varying_mask(varying),
                        lift_read_varying(l, i, IR_INPUT, IR_NONE));
    }
}

/* What stays the same while the registers of a range are tried. */
struct source {
    enum lift_file file;
    bool shadowed; /* it reads the output registers themselves */
    ir_ref vertex, picks;
    struct lift_reading how;
};

static struct lift_vector register_vector(struct lifter *l, const struct source *source, uint32_t reg)
{
    if (source->shadowed)
        return l->registers.items[SM4_OUTPUTS + reg];
    struct lift_reading how = {source->how.op, source->how.op == IR_INPUT ? source->vertex : source->how.operand};
    return lift_read_register(l, source->file, reg, ir_named_mask(source->picks), how);
}

static ir_ref read_register(struct lifter *l, const struct source *source, uint32_t reg)
{
    struct lift_vector vector = register_vector(l, source, reg);
    return lift_gather(l, &vector, source->picks);
}

/* The registers that a relative index may reach: the declared ranges that hold its constant part. */
static struct sm4_range reach(struct lifter *l, const struct dxbc_operand *operand)
{
    uint32_t base = operand->index[operand->index_count - 1];
    bool output = operand->type == DXBC_OPERAND_OUTPUT;
    struct sm4_range found = {.first = LIFT_IO_REGISTERS};
    for (uint32_t i = 0; i < sm4(l)->ranges.count; i++) {
        const struct sm4_range *range = &sm4(l)->ranges.items[i];
        if (range->phase == sm4(l)->phase && range->type == operand->type && base >= range->first &&
            base < range->end) {
            found.first = min_u32(found.first, range->first);
            found.end = max_u32(found.end, range->end);
        }
    }
    lift_spend(l, sm4(l)->ranges.count / 32 + LIFT_IO_REGISTERS / 2);
    if (found.end)
        return found;
    LIFT_REPAIR(l, "%s registers are indexed without a dcl_indexrange", output ? "output" : "input");
    return (struct sm4_range){.end = LIFT_IO_REGISTERS};
}

/* Of an operand that names its register. */
static void check_source(struct lifter *l, const struct dxbc_operand *operand, const struct source *source)
{
    uint32_t reg = operand->index[operand->index_count - 1];
    const char *name = dxbc_operand_types[operand->type].name;
    if (reg >= LIFT_IO_REGISTERS || !(l->signatures[source->file].masks[reg] & ir_named_mask(source->picks)))
        LIFT_REPAIR(l, "%s%u is read but is in no signature, and counts as 0", name, reg);
    else if (!(*sm4_declared_registers(l, operand->type) >> reg & 1))
        LIFT_REPAIR(l, "%s%u is read but not declared, so the signature stands in", name, reg);
}

/* The recursion is bounded: indices nest at most DXBC_DEEPEST_INDEX deep. */
ir_ref sm4_input(struct lifter *l, const struct dxbc_operand *operand, ir_ref picks, struct lift_reading how)
{
    struct source source = {.file = sm4_file_of(l, operand), .picks = picks, .how = how};
    source.shadowed =
        operand->type == DXBC_OPERAND_OUTPUT || (source.file == LIFT_FILE_PATCH && l->stage == DXL_STAGE_HULL);
    if (operand->index_count == 2) {
        uint32_t vertices =
            source.file == LIFT_FILE_INPUT ? l->interface->input_vertices : l->interface->output_vertices;
        source.vertex = dxbc_relative(operand, 0) ? ir_with(&l->b, IR_UMIN, sm4_index(l, operand, 0), vertices - 1)
                                                  : lift_word(l, min_u32(operand->index[0], vertices - 1));
    }

    unsigned last = operand->index_count - 1;
    ir_ref index = dxbc_relative(operand, last) ? sm4_index(l, operand, last) : IR_NONE;
    if (!index || ir_is_constant(l->program, index)) {
        uint32_t reg = index ? ir_constant_word(l->program, index, 0) : operand->index[last];
        if (!index)
            check_source(l, operand, &source);
        return reg < LIFT_IO_REGISTERS ? read_register(l, &source, reg) : ir_constant(&l->b, 0, ir_width(picks));
    }

    struct sm4_range range = reach(l, operand);
    ir_ref value = read_register(l, &source, range.first);
    for (uint32_t reg = range.first + 1U; reg < range.end; reg++) {
        ir_ref candidate = read_register(l, &source, reg);
        value = ir_select(&l->b, ir_with(&l->b, IR_IEQ, index, reg), candidate, value);
    }
    return value;
}

/* `op` is IR_AT_CENTROID, IR_AT_SAMPLE or IR_AT_OFFSET. */
void sm4_evaluate(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    const struct dxbc_operand *input = dxbc_source(insn, 0);
    if (input->type != DXBC_OPERAND_INPUT)
        LIFT_MALFORMED(l, "only an input can be evaluated");
    sm4_expect_swizzle(l, input);
    struct lift_reading how = {op, IR_NONE};
    if (op == IR_AT_SAMPLE)
        how.operand = sm4_integer(l, dxbc_source(insn, 1), 1);
    if (op == IR_AT_OFFSET)
        how.operand = lift_snapped_offset(l, sm4_integer(l, dxbc_source(insn, 1), 3));
    sm4_result(
        l, insn,
        sm4_float_modifiers(l, input->modifier, sm4_input(l, input, sm4_picks(input, insn->operands[0].mask), how)));
}

static void write_register(struct lifter *l, const struct dxbc_operand *operand, uint32_t reg,
                           const struct lift_vector *vector)
{
    unsigned covered = 0;
    if (reg < LIFT_IO_REGISTERS) {
        bool streams = l->stage == DXL_STAGE_GEOMETRY;
        for (unsigned i = 0; i < (streams ? LIFT_STREAMS : 1); i++)
            covered |= l->signatures[streams ? LIFT_FILE_OUTPUT + i : sm4_file_of(l, operand)].masks[reg];
        lift_copy_masked(&l->registers.items[SM4_OUTPUTS + reg], operand->mask, vector);
        sm4(l)->declared_outputs |= 1U << reg;
    }
    if (!operand->relative && operand->mask & ~covered)
        LIFT_REPAIR(l, "o%u is written in components that are not declared, which go nowhere", reg);
    else if (operand->mask & covered && !(*sm4_declared_registers(l, DXBC_OPERAND_OUTPUT) >> reg & 1))
        LIFT_REPAIR(l, "o%u is written but not declared, so the signature stands in", reg);
}

void sm4_output(struct lifter *l, const struct dxbc_operand *operand, ir_ref index, const struct lift_vector *vector)
{
    int extra = sm4_extra_component(operand->type);
    if (extra >= 0 && !l->extra_outputs[extra])
        LIFT_MALFORMED(l, "%s is not declared", dxbc_operand_types[operand->type].name);
    if (extra >= 0) {
        l->registers.items[SM4_EXTRAS].at[extra] = vector->at[lowest_bit(operand->mask)];
        return;
    }
    if (operand->type != DXBC_OPERAND_OUTPUT)
        LIFT_MALFORMED(l, "`%s` cannot be written this way", dxbc_operand_types[operand->type].name);
    if (!index || ir_is_constant(l->program, index)) {
        write_register(l, operand, index ? ir_constant_word(l->program, index, 0) : operand->index[0], vector);
        return;
    }

    struct sm4_range range = reach(l, operand);
    ir_ref picks = lift_mask_picks(operand->mask);
    ir_ref value = lift_gather(l, vector, picks);
    for (uint32_t reg = range.first; reg < range.end; reg++) {
        struct lift_vector *output = &l->registers.items[SM4_OUTPUTS + reg];
        ir_ref old = lift_gather(l, output, picks);
        lift_assign(output, operand->mask, ir_select(&l->b, ir_with(&l->b, IR_IEQ, index, reg), value, old));
    }
}

void sm4_store_outputs(struct lifter *l, enum lift_file file)
{
    lift_store_outputs(l, file, &l->registers.items[SM4_OUTPUTS], &l->registers.items[SM4_EXTRAS],
                       sm4(l)->declared_outputs);
}

void sm4_pass_control_point_through(struct lifter *l)
{
    struct source source = {.file = LIFT_FILE_INPUT, .picks = lift_mask_picks(15), .how = {IR_INPUT, IR_NONE}};
    source.vertex =
        ir_with(&l->b, IR_UMIN, lift_system_value(l, IR_SYSTEM_INVOCATION_ID), l->interface->input_vertices - 1U);
    for (uint32_t reg = 0; reg < LIFT_IO_REGISTERS; reg++) {
        if (l->signatures[LIFT_FILE_OUTPUT].masks[reg] & ~l->signatures[LIFT_FILE_INPUT].masks[reg])
            LIFT_REPAIR(l, "o%u is passed through in components that no input has, which count as 0", reg);
        l->registers.items[SM4_OUTPUTS + reg] = register_vector(l, &source, reg);
    }
}
