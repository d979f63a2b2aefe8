/* Ranges of registers. Each element that the code may name becomes a resource, and an access at an index that is
 * computed becomes a switch. Past the elements a read gives 0, and a write does not happen.
 *
 * An index may differ within a quad only if it is marked so. The quad would then split at the switch, so a sample takes
 * its gradients before it. What cannot take gradients is done for every element, and one result is chosen. */
#include "base/map.h"
#include "pass/levels.h"
#include "pass/webgpu/webgpu.h"

struct ranges {
    struct map elements; /* their resources, by range and index */
    uint32_t *reach;     /* for each range: the elements below this may be named by an index that is computed */
    uint64_t *cases;     /* in all switches so far */
};

/* ---- The code ---- */

/* The first operand that is a handle with an index, or -1. */
static int indexed_operand(const struct ir_program *program, const struct ir_insn *insn)
{
    for (int i = 0; ir_ops[insn->op].operands[i] == 'h'; i++) {
        if (ir_insn_of(program, insn->arg[i])->index)
            return i;
    }
    return -1;
}

static bool may_split_quad(const struct rewriter *r, const struct ir_insn *insn)
{
    return ir_has(insn, IR_QUAD) &&
           (ir_insn_of(r->to, insn->handle)->flags | ir_insn_of(r->to, insn->sampler)->flags) & IR_NON_UNIFORM;
}

static ir_ref expand(struct rewriter *r, struct ir_insn insn);

static ir_ref zeros_for(struct rewriter *r, const struct ir_insn *insn)
{
    return ir_constant(&r->b, 0, max_u32(insn->width, 1));
}

static ir_ref access_element(struct rewriter *r, struct ir_insn insn, int operand, uint32_t index)
{
    const struct ranges *ranges = r->rules->state;
    uint32_t element = map_get(&ranges->elements, map_key(ir_insn_of(r->to, insn.arg[operand])->imm, index));
    if (element == MAP_ABSENT)
        return zeros_for(r, &insn);
    if (++*ranges->cases > r->b.work->limits.instructions)
        work_fail(r->b.work, DXL_ERROR_LIMIT,
                  "with a case for each descriptor the shader has more than %u instructions; state fewer with "
                  "--descriptors",
                  r->b.work->limits.instructions);
    insn.arg[operand] = code_resource(&r->code, element);
    return expand(r, insn);
}

/* Settles one handle at a time, so the recursion is two deep. */
static ir_ref expand(struct rewriter *r, struct ir_insn insn)
{
    const struct ranges *ranges = r->rules->state;
    struct code *c = &r->code;
    int operand = indexed_operand(r->to, &insn);
    if (operand < 0)
        return rewrite_copy(r, &insn);
    ir_ref index = ir_insn_of(r->to, insn.arg[operand])->index;
    uint32_t reach = ranges->reach[ir_insn_of(r->to, insn.arg[operand])->imm];
    if (ir_is_constant(r->to, index))
        return access_element(r, insn, operand, ir_constant_word(r->to, index, 0));
    if (may_split_quad(r, &insn) && insn.op == IR_SAMPLE && !ir_reference(&insn))
        levels_use_gradients(r, &insn);

    ir_ref *result = code_variable(c, zeros_for(r, &insn));
    if (may_split_quad(r, &insn)) {
        for (uint32_t i = 0; i < reach; i++) {
            ir_ref value = access_element(r, insn, operand, i);
            *result = CODE_U(c, "index == #i ? value : result", index, i, value, *result);
        }
        return *result;
    }
    code_switch(c, index);
    for (uint32_t i = 0; i < reach; i++) {
        code_case(c, i);
        ir_ref value = access_element(r, insn, operand, i);
        if (insn.width)
            *result = value;
    }
    code_end(c);
    return *result;
}

static ir_ref replace(struct rewriter *r, const struct ir_insn *insn)
{
    /* A handle keeps its index until it is used. One past the range is not to be clamped. */
    return insn->op == IR_RESOURCE ? ir_reuse(&r->b, insn) : expand(r, *insn);
}

/* ---- The elements ---- */

/* How many elements get a binding, of the `reach` that the code may name. */
static uint32_t settle_count(struct work *work, const struct ir_interface *interface, const struct ir_resource *range,
                             uint32_t reach, const dxl_options *options)
{
    bool is_short = range->count && range->count <= WEBGPU_LONGEST_RANGE;
    uint32_t count = is_short ? range->count : options->unbounded_count;
    if (pass_slot_option(work, interface, range, options, DXL_SLOT_COUNT, &count) || count)
        return min_u32(reach, range->count ? min_u32(count, range->count) : count);
    if (reach <= WEBGPU_LONGEST_RANGE)
        return reach;
    const char *slot = pass_slot_name(work, range);
    work_fail(
        work, DXL_ERROR_UNSUPPORTED,
        "WebGPU has no descriptor %s, and %s is too long to bind whole; to give its first N descriptors a binding "
        "each, state --descriptors %s=N or --unbounded N%s",
        ir_is_heap(range) ? "heaps" : "arrays", slot, slot,
        options->keep_layout ? "" : ", or make its index constant with --specialize");
}

static void add_element(struct work *work, struct ir_interface *interface, struct ranges *ranges, uint32_t range,
                        uint32_t index)
{
    struct ir_resource element = interface->resources.items[range];
    if ((element.count && index >= element.count) || index > UINT32_MAX - element.reg ||
        !map_add(work, &ranges->elements, map_key(range, index), interface->resources.count))
        return;
    element.count = 1;
    element.reg += index;
    element.target.element = index;
    element.target.from_range = true;
    webgpu_add_resource(work, interface, element);
}

/* The layout that is kept must not depend on what has become constant. */
static void find_reach(struct work *work, struct ir_program *program, struct ranges *ranges, const dxl_options *options)
{
    const struct ir_resource *resources = program->interface.resources.items;
    for (uint32_t i = 0; i < program->insns.count; i++) {
        const struct ir_insn *handle = &program->insns.items[i];
        if (handle->op == IR_RESOURCE && handle->index && !ir_is_constant(program, handle->index)) {
            uint32_t reach = min_u32(ir_upper_bound(program, handle->index), UINT16_MAX) + 1;
            ranges->reach[handle->imm] = max_u32(ranges->reach[handle->imm], reach);
        }
    }
    for (uint32_t i = 0; i < program->interface.resources.count; i++) {
        if (options->keep_layout && resources[i].use.access && resources[i].count != 1)
            ranges->reach[i] = UINT16_MAX + 1;
        if (ranges->reach[i])
            ranges->reach[i] = settle_count(work, &program->interface, &resources[i], ranges->reach[i], options);
    }
}

struct ir_program *webgpu_ranges(struct work *work, struct ir_program *program, const dxl_options *options)
{
    struct ir_interface *interface = &program->interface;
    uint32_t declared = interface->resources.count;
    uint64_t cases = 0;
    struct ranges ranges = {.reach = WORK_ZEROED(work, uint32_t, declared), .cases = &cases};
    find_reach(work, program, &ranges, options);
    for (uint32_t range = 0; range < declared; range++) {
        for (uint32_t index = 0; index < ranges.reach[range]; index++)
            add_element(work, interface, &ranges, range, index);
    }
    for (uint32_t i = 0; i < program->insns.count; i++) {
        const struct ir_insn *handle = &program->insns.items[i];
        if (handle->op == IR_RESOURCE && handle->index && ir_is_constant(program, handle->index))
            add_element(work, interface, &ranges, handle->imm, ir_constant_word(program, handle->index, 0));
    }
    for (uint32_t range = 0; range < declared; range++) {
        if (interface->resources.items[range].count != 1)
            interface->resources.items[range].use.access = 0;
    }
    return webgpu_rewrite(work, program, options, (struct rewrite_rules){.replace = replace, .state = &ranges});
}
