/* Reading sources and writing destinations. */
#include <math.h>

#include "lift/budget.h"
#include "lift/sm1/sm1.h"

unsigned sm1_slot(const struct d3d9_operand *operand)
{
    static const uint8_t firsts[D3D9_REG_COUNT] = {
        [D3D9_REG_TEMP] = SM1_TEMPS,       [D3D9_REG_INPUT] = SM1_INPUTS,        [D3D9_REG_TEXTURE] = SM1_TEXTURES,
        [D3D9_REG_MISC] = SM1_MISC,        [D3D9_REG_OUTPUT] = SM1_OUTPUTS,      [D3D9_REG_RASTER] = SM1_RASTER,
        [D3D9_REG_COLOR_OUT] = SM1_COLORS, [D3D9_REG_TARGET] = SM1_TARGETS,      [D3D9_REG_DEPTH] = SM1_DEPTH,
        [D3D9_REG_ADDRESS] = SM1_ADDRESS,  [D3D9_REG_PREDICATE] = SM1_PREDICATE,
    };
    return firsts[operand->kind] + operand->number;
}

static inline ir_ref picks_of(const struct d3d9_operand *source, unsigned mask)
{
    return swizzle_at(source->swizzle, &mask_lists[mask]);
}

static struct sm1_index loop_index(struct lifter *l)
{
    if (!sm1(l)->loop_index.value)
        LIFT_MALFORMED(l, "aL is used outside any `loop`");
    return sm1(l)->loop_index;
}

/* `a0` holds whole floats. */
static struct sm1_index index_of(struct lifter *l, const struct d3d9_operand *operand)
{
    if (operand->index_kind == D3D9_REG_LOOP)
        return loop_index(l);
    ir_ref address = lift_gather(l, &l->registers.items[SM1_ADDRESS], ir_ref_of(0, operand->index_component, 1));
    return sm1_unbounded(ir_unary(&l->b, IR_FTOI, address));
}

/* ---- Sources ---- */

static bool is_empty(const struct lift_vector *components)
{
    return !(components->at[0] | components->at[1] | components->at[2] | components->at[3]);
}

/* A chain of selects over the inputs that are declared. Any other reads 0. */
static ir_ref indexed_input(struct lifter *l, const struct d3d9_operand *source, ir_ref picks)
{
    ir_ref index = index_of(l, source).value;
    ir_ref value = ir_constant(&l->b, 0, ir_width(picks));
    for (uint32_t reg = 0; reg < d3d9_registers[D3D9_REG_INPUT].count; reg++) {
        const struct lift_vector *input = &l->registers.items[SM1_INPUTS + reg];
        if (is_empty(input))
            continue;
        ir_ref is_chosen = ir_with(&l->b, IR_IEQ, index, reg - source->number);
        value = ir_select(&l->b, is_chosen, lift_gather(l, input, picks), value);
    }
    return value;
}

static ir_ref constant(struct lifter *l, const struct d3d9_operand *source, ir_ref picks)
{
    if (source->index_kind)
        return ir_swizzle(sm1_indexed_constant(l, source->number, index_of(l, source)), picks);
    ir_ref value = sm1_constant(l, SM1_FLOATS, source->number);
    if (sm1_is(l, D3D9_PS1))
        value = sm1_with(l, IR_FMIN, sm1_with(l, IR_FMAX, value, -1), 1);
    return ir_swizzle(value, picks);
}

static ir_ref unmodified(struct lifter *l, const struct d3d9_operand *source, ir_ref picks)
{
    if (source->kind == D3D9_REG_CONST)
        return constant(l, source, picks);
    if (source->index_kind)
        return indexed_input(l, source, picks);
    if (source->kind == D3D9_REG_LOOP)
        return ir_splat(ir_unary(&l->b, IR_ITOF, loop_index(l).value), ir_width(picks));
    const struct lift_vector *components = &l->registers.items[sm1_slot(source)];
    if (source->kind != D3D9_REG_TEMP && source->kind != D3D9_REG_ADDRESS && is_empty(components))
        sm1_imply_input(l, source);
    return lift_gather(l, components, picks);
}

static ir_ref modified(struct lifter *l, const struct d3d9_operand *source, ir_ref value)
{
    unsigned width = ir_width(value);
    switch (source->modifier) {
    case D3D9_MOD_BIAS:
    case D3D9_MOD_BIAS_NEGATE:
        value = sm1_with(l, IR_FSUB, value, 0.5F);
        break;
    case D3D9_MOD_SIGN:
    case D3D9_MOD_SIGN_NEGATE:
        value = sm1_with(l, IR_FSUB, sm1_with(l, IR_FMUL, value, 2), 1);
        break;
    case D3D9_MOD_TWICE:
    case D3D9_MOD_TWICE_NEGATE:
        value = sm1_with(l, IR_FMUL, value, 2);
        break;
    case D3D9_MOD_ABS:
    case D3D9_MOD_ABS_NEGATE:
        value = ir_unary(&l->b, IR_FABS, value);
        break;
    case D3D9_MOD_COMPLEMENT:
        return ir_binary(&l->b, IR_FSUB, sm1_float(l, 1, width), value);
    case D3D9_MOD_DIVIDE_Z:
    case D3D9_MOD_DIVIDE_W:
        return sm1_quotient(l, value,
                            unmodified(l, source, picks_of(source, source->modifier == D3D9_MOD_DIVIDE_Z ? 4 : 8)));
    default:
        break;
    }
    const unsigned negating = 1U << D3D9_MOD_NEGATE | 1U << D3D9_MOD_BIAS_NEGATE | 1U << D3D9_MOD_SIGN_NEGATE |
                              1U << D3D9_MOD_TWICE_NEGATE | 1U << D3D9_MOD_ABS_NEGATE;
    return negating >> source->modifier & 1 ? ir_unary(&l->b, IR_FNEG, value) : value;
}

ir_ref sm1_source(struct lifter *l, const struct d3d9_operand *source, unsigned mask)
{
    bool is_register = source->kind != D3D9_REG_CONST && source->kind != D3D9_REG_LOOP && !source->index_kind;
    ir_ref value =
        is_register ? lift_swizzle_of(&l->registers.items[sm1_slot(source)], source->swizzle, mask) : IR_NONE;
    if (!value)
        value = unmodified(l, source, picks_of(source, mask));
    return source->modifier ? modified(l, source, value) : value;
}

ir_ref sm1_condition(struct lifter *l, const struct d3d9_operand *source, unsigned mask)
{
    ir_ref bits = source->kind == D3D9_REG_BOOLEAN
                      ? sm1_component(sm1_constant(l, SM1_BOOLEANS, source->number), 0)
                      : lift_gather(l, &l->registers.items[SM1_PREDICATE], picks_of(source, mask));
    ir_ref condition = ir_test(&l->b, bits);
    return source->modifier ? ir_unary(&l->b, IR_LNOT, condition) : condition;
}

/* ---- Destinations ---- */

/* `when` is IR_NONE, or a boolean for each component or for all. */
static inline void assign(struct lifter *l, unsigned slot, unsigned mask, ir_ref value, ir_ref when)
{
    struct lift_vector *components = &l->registers.items[slot];
    if (when) {
        ir_ref old = lift_gather(l, components, lift_mask_picks(mask));
        value = ir_select(&l->b, when, ir_width(value) == 1 ? ir_splat(value, mask_width(mask)) : value, old);
    }
    lift_assign(components, mask, value);
    if (slot >= SM1_OUTPUTS)
        sm1(l)->written |= 1U << (slot - SM1_OUTPUTS);
}

static void assign_indexed(struct lifter *l, const struct d3d9_operand *to, unsigned mask, ir_ref value, ir_ref when)
{
    ir_ref index = index_of(l, to).value;
    lift_spend(l, sm1(l)->outputs.count);
    for (uint32_t i = 0; i < sm1(l)->outputs.count; i++) {
        uint32_t reg = sm1(l)->outputs.items[i].reg;
        ir_ref is_chosen = ir_with(&l->b, IR_IEQ, index, reg - to->number);
        if (when)
            is_chosen = ir_binary(&l->b, IR_LAND, when, ir_splat(is_chosen, ir_width(when)));
        assign(l, SM1_OUTPUTS + reg, mask, value, is_chosen);
    }
}

void sm1_store(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, ir_ref value)
{
    const struct d3d9_operand *to = &insn->destination;
    if (to->shift && to->kind != D3D9_REG_PREDICATE)
        value = sm1_with(l, IR_FMUL, value, ldexpf(1, to->shift));
    if (to->modifier & D3D9_SATURATE && to->kind != D3D9_REG_PREDICATE)
        value = ir_unary(&l->b, IR_SATURATE, value);
    if (to->kind == D3D9_REG_ADDRESS)
        value = ir_unary(&l->b, sm1_is(l, D3D9_VS1) ? IR_FLOOR : IR_ROUND, value);

    ir_ref when = insn->is_predicated ? sm1_condition(l, &insn->predicate, mask) : IR_NONE;
    if (to->index_kind)
        assign_indexed(l, to, mask, value, when);
    else if (sm1_is_scalar(to))
        assign(l, sm1_slot(to), 1, sm1_component(value, 0), when ? sm1_component(when, 0) : IR_NONE);
    else
        assign(l, sm1_slot(to), mask, value, when);
}
