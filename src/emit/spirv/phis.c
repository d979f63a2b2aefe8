/* Phis, in a direct tree as OpPhi and otherwise through variables.
 *
 * In a direct tree an EDGE leaves its sources in hand, as the cargo, and the next branch takes them to its target.
 * Where branches meet, their cargo is merged into one, which the code of the block with the phis finally unloads.
 * The continue block of a loop thus needs no case of its own. */
#include "emit/spirv/emitter.h"

const struct spirv_phis *spirv_phis_of(struct spirv *s, uint32_t block)
{
    if (!s->phis)
        s->phis = WORK_ZEROED(s->work, struct spirv_phis, s->program->blocks.count);
    struct spirv_phis *phis = &s->phis[block];
    if (phis->count)
        return phis;

    const struct ir_block *code = &s->program->blocks.items[block];
    for (uint32_t value = code->first; value < code->end; value++) {
        enum ir_op op = s->program->insns.items[value].op;
        if (op == IR_PHI)
            *ARRAY_PUSH(s->work, *phis) = value;
        else if (op != IR_NOP && op != IR_CONST)
            break;
    }
    return phis;
}

static const struct ir_insn *phi_at(const struct spirv *s, const struct spirv_phis *phis, uint32_t index)
{
    return &s->program->insns.items[phis->items[index]];
}

static uint32_t type_of(struct spirv *s, const struct ir_insn *phi)
{
    return spirv_type(s, spirv_kind(phi->kind), phi->lanes);
}

static struct spirv_cargo new_cargo(struct spirv *s, const struct spirv_phis *phis)
{
    return (struct spirv_cargo){phis, WORK_NEW(s->work, uint32_t, phis->count)};
}

struct spirv_cargo spirv_take_edge(struct spirv *s, const struct tree_node *edge)
{
    struct spirv_cargo cargo = new_cargo(s, spirv_phis_of(s, edge->block));
    for (uint32_t i = 0; i < cargo.phis->count; i++) {
        const struct ir_insn *phi = phi_at(s, cargo.phis, i);
        cargo.ids[i] = spirv_operand(s, ir_phi_sources(s->program, phi)[edge->value], spirv_kind(phi->kind));
        if (s->spills)
            SPIRV_DO(s, SpvOpStore, s->spills[cargo.phis->items[i]].second, cargo.ids[i]);
    }
    return s->spills ? SPIRV_NO_CARGO : cargo;
}

void spirv_arrive(struct spirv *s, struct spirv_target *target, struct spirv_cargo cargo)
{
    target->count++;
    if (!cargo.phis)
        return;
    struct spirv_arrival *arrival = WORK_NEW(s->work, struct spirv_arrival, 1);
    *arrival = (struct spirv_arrival){cargo, s->label, target->arrivals};
    target->arrivals = arrival;
}

static uint32_t merge_one(struct spirv *s, const struct spirv_target *target, uint32_t index)
{
    const struct spirv_cargo *first = &target->arrivals->cargo;
    const struct spirv_arrival *arrival = target->arrivals;
    while (arrival && arrival->cargo.ids[index] == first->ids[index])
        arrival = arrival->next;
    if (!arrival)
        return first->ids[index];

    uint32_t type = type_of(s, phi_at(s, first->phis, index));
    uint32_t id = spirv_id(s);
    uint32_t *words = spirv_open_long(&s->code, SpvOpPhi, 2 + 2 * (size_t)target->count, "a merge of so many paths");
    *words++ = type;
    *words++ = id;
    for (arrival = target->arrivals; arrival; arrival = arrival->next) {
        *words++ = arrival->cargo.ids[index];
        *words++ = arrival->label;
    }
    return id;
}

struct spirv_cargo spirv_merge_cargo(struct spirv *s, const struct spirv_target *target)
{
    if (!target->arrivals)
        return SPIRV_NO_CARGO;

    uint32_t count = 0;
    for (const struct spirv_arrival *arrival = target->arrivals; arrival; arrival = arrival->next)
        count += arrival->cargo.phis == target->arrivals->cargo.phis;
    if (count != target->count)
        work_fail(s->work, DXL_ERROR_INTERNAL, "a path into a block gives no sources to its phis");

    struct spirv_cargo cargo = new_cargo(s, target->arrivals->cargo.phis);
    for (uint32_t i = 0; i < cargo.phis->count; i++)
        cargo.ids[i] = merge_one(s, target, i);
    return cargo;
}

/* A loop header's phis have one size. Until the back edge is known, it brings the first value again. */
enum { HEADER_PHI_WORDS = 7, HEADER_PHI_BACK_SOURCE = 5 };

void spirv_begin_loop_phis(struct spirv *s, struct spirv_cargo cargo, uint32_t before, uint32_t back)
{
    for (uint32_t i = 0; cargo.phis && i < cargo.phis->count; i++) {
        uint32_t type = type_of(s, phi_at(s, cargo.phis, i));
        cargo.ids[i] = SPIRV_RESULT(s, SpvOpPhi, type, cargo.ids[i], before, cargo.ids[i], back);
    }
}

void spirv_end_loop_phis(struct spirv *s, struct spirv_cargo cargo, uint32_t offset)
{
    for (uint32_t i = 0; cargo.phis && i < cargo.phis->count; i++)
        s->code.start[offset + i * HEADER_PHI_WORDS + HEADER_PHI_BACK_SOURCE] = cargo.ids[i];
}

void spirv_unload_cargo(struct spirv *s, struct spirv_cargo cargo)
{
    for (uint32_t i = 0; cargo.phis && i < cargo.phis->count; i++) {
        const struct ir_insn *phi = phi_at(s, cargo.phis, i);
        spirv_define(s, cargo.phis->items[i], cargo.ids[i], spirv_kind(phi->kind), phi->lanes);
    }
}

void spirv_load_phi(struct spirv *s, uint32_t value)
{
    const struct ir_insn *phi = &s->program->insns.items[value];
    uint32_t id = SPIRV_RESULT(s, SpvOpLoad, type_of(s, phi), s->spills[value].second);
    spirv_define(s, value, id, spirv_kind(phi->kind), phi->lanes);
}
