/* Turns an operand into an ID: the swizzles, casts and constructs that the IR has no instruction for.
 *
 * Each value keeps a list of the forms that were made of it, and a form is used again wherever it dominates. A vector
 * is cast whole and then swizzled, so that all its users share the cast. */
#include "emit/spirv/operands.h"

#define WHOLE(of, components, swizzle)                                                           \
    {                                                                                            \
        .key = (of) << 9 | (swizzle), .kind = (of), .layout = SPIRV_WHOLE, .width = (components) \
    }
#define WHOLES(of) [4 * (of)] = WHOLE(of, 1, 0x4), WHOLE(of, 2, 0x14), WHOLE(of, 3, 0x64), WHOLE(of, 4, 0x1e4)

const struct spirv_value spirv_wholes[SPIRV_PLAIN_TYPES] = {WHOLES(IR_BOOL), WHOLES(IR_U32), WHOLES(IR_I32),
                                                            WHOLES(IR_F32),  WHOLES(IR_F16), WHOLES(IR_F64),
                                                            WHOLES(IR_U16),  WHOLES(IR_U64)};

/* ---- Forms ---- */

static inline uint32_t filter_bit(uint32_t key)
{
    return 1U << (key * 0x9e3779b1U >> 28);
}

/* The index of the value's form with this key, or 0. Form 0 dominates nothing. */
static inline uint32_t find_form(const struct spirv *s, const struct spirv_value *held, uint32_t key)
{
    if (!(held->filter & filter_bit(key)))
        return 0;
    uint32_t at = held->forms;
    while (at && s->forms.items[at].key != key)
        at = s->forms.items[at].next;
    return at;
}

/* `form` is what find_form() gave. */
static inline uint32_t keep_form(struct spirv *s, struct spirv_value *held, uint32_t form, uint32_t key, uint32_t id)
{
    if (form) {
        s->forms.items[form].reach = s->reach;
        return s->forms.items[form].id = id;
    }
    *ARRAY_PUSH(s->work, s->forms) = (struct spirv_form){key, id, s->reach, held->forms};
    held->forms = s->forms.count - 1;
    held->filter |= filter_bit(key);
    return id;
}

uint32_t spirv_recall(struct spirv *s, uint32_t value)
{
    const struct spirv_form *form = &s->forms.items[find_form(s, &s->values[value], 0)];
    return s->node < form->reach ? form->id : 0;
}

uint32_t spirv_remember(struct spirv *s, uint32_t value, uint32_t id)
{
    struct spirv_value *held = &s->values[value];
    return keep_form(s, held, find_form(s, held, 0), 0, id);
}

static uint32_t cast(struct spirv *s, ir_ref ref, enum ir_kind from, enum ir_kind to)
{
    uint32_t source = spirv_operand(s, ref, from);
    return SPIRV_RESULT(s, SpvOpBitcast, spirv_type(s, to, ir_width(ref)), source);
}

static ir_ref all_held(const struct spirv *s, uint32_t value)
{
    return ir_prefix(value, s->values[value].width);
}

/* `picks` has three bits for each component, the first lowest. */
static inline uint32_t shuffle(struct spirv *s, enum ir_kind kind, uint32_t a, uint32_t b, unsigned picks,
                               unsigned width)
{
    uint32_t type = spirv_type(s, kind, width);
    uint32_t id = spirv_id(s);
    const uint32_t operands[] = {type, id, a, b, picks & 7, picks >> 3 & 7, picks >> 6 & 7, picks >> 9 & 7};
    spirv_put_some(&s->code, SpvOpVectorShuffle, operands, COUNT_OF(operands), 4 + width);
    return id;
}

static inline uint32_t compose(struct spirv *s, enum ir_kind kind, unsigned width, const uint32_t parts[4],
                               unsigned count)
{
    uint32_t type = spirv_type(s, kind, width);
    uint32_t id = spirv_id(s);
    const uint32_t operands[] = {type, id, parts[0], parts[1], parts[2], parts[3]};
    spirv_put_some(&s->code, SpvOpCompositeConstruct, operands, COUNT_OF(operands), 2 + count);
    return id;
}

/* ---- Values that are held whole or as scalars ---- */

/* `source` holds the whole of the value in this kind. A shuffle names it twice, and an extraction once. */
static ALWAYS_INLINE uint32_t select_components(struct spirv *s, ir_ref ref, enum ir_kind kind, uint32_t source)
{
    static const uint8_t ops[] = {0, SpvOpCompositeExtract, SpvOpVectorShuffle, SpvOpVectorShuffle, SpvOpVectorShuffle};
    static const uint8_t counts[] = {0, 4, 6, 7, 8};
    unsigned width = ir_width(ref);
    if (s->values[ir_value(ref)].width == 1)
        return compose(s, kind, width, (const uint32_t[]){source, source, source, source}, width);
    uint32_t type = spirv_type(s, kind, width);
    uint32_t id = spirv_id(s);
    uint32_t *words = spirv_open_within(&s->code, ops[width], counts[width], 8);
    words[0] = type;
    words[1] = id;
    words[2] = words[3] = source;
    words += counts[width] - width;
    const uint8_t *picks = swizzle_components[ref & 0xff];
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++)
        words[i] = picks[i];
    return id;
}

static uint32_t from_whole(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    ir_ref whole = all_held(s, ir_value(ref));
    if (ref == whole)
        return cast(s, ref, s->values[ir_value(ref)].kind, kind);
    return select_components(s, ref, kind, spirv_operand(s, whole, kind));
}

uint32_t spirv_scatter(struct spirv *s, uint32_t value, enum ir_kind kind, unsigned mask)
{
    unsigned first = lowest_bit(mask);
    struct spirv_value *held = &s->values[value];
    held->id = s->bound;
    held->key = (uint16_t)spirv_form_key(ir_ref_of(0, first, 1), kind);
    held->kind = (uint8_t)kind;
    held->layout = SPIRV_SCATTERED;
    held->width = 0;
    held->first = (uint8_t)first;
    s->bound += highest_bit(mask) - first + 1;
    return held->id - first;
}

static uint32_t from_scalars(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    const struct spirv_value *held = &s->values[ir_value(ref)];
    if (kind != held->kind)
        return cast(s, ref, held->kind, kind);

    uint32_t parts[4];
    unsigned width = ir_width(ref);
    for (unsigned i = 0; i < 4; i++)
        parts[i] = held->id + ir_component(ref, i) - held->first;
    return width == 1 ? parts[0] : compose(s, kind, width, parts, width);
}

/* ---- Constructs ---- */

/* Components of up to four values, as runs from one value each. A constant's components stay single, since they are
 * free. */
struct joint {
    ir_ref runs[4];
    unsigned count, width;
};

static struct joint look_through(const struct spirv *s, ir_ref ref)
{
    const struct ir_insn *insn = ir_insn_of(s->program, ref);
    ir_ref parts[4] = {IR_NONE};
    ir_ref *component = parts;
    for (unsigned i = 0; i < 4 && insn->arg[i]; i++) {
        for (unsigned picks = insn->arg[i] & 0x1ff; picks > 1; picks >>= 2)
            *component++ = ir_ref_of(ir_value(insn->arg[i]), picks, 1);
    }

    struct joint joint = {.width = ir_width(ref)};
    for (unsigned i = 0; i < joint.width; i++) {
        ir_ref next = parts[ir_component(ref, i)];
        ir_ref last = joint.count ? joint.runs[joint.count - 1] : IR_NONE;
        if (ir_value(last) == ir_value(next) && s->values[ir_value(next)].width > 1) {
            unsigned width = ir_width(last);
            unsigned swizzle = (last & ((1U << 2 * width) - 1)) | ir_component(next, 0) << 2 * width;
            joint.runs[joint.count - 1] = ir_ref_of(ir_value(next), swizzle, width + 1);
        } else {
            joint.runs[joint.count++] = next;
        }
    }
    return joint;
}

/* The kind that all of the runs but constants are held in, or else `wanted`. */
static enum ir_kind shared_kind(const struct spirv *s, const struct joint *joint, enum ir_kind wanted)
{
    enum ir_kind shared = IR_VOID;
    for (unsigned i = 0; i < joint->count; i++) {
        const struct spirv_value *held = &s->values[ir_value(joint->runs[i])];
        if (held->layout == SPIRV_NOWHERE)
            continue;
        if (shared != IR_VOID && shared != held->kind)
            return wanted;
        shared = held->kind;
    }
    return shared == IR_VOID ? wanted : shared;
}

/* The two vectors that one shuffle could take the runs from; 0 stands for a vector of the constants. Returns false
 * if there are no such two, or if every run is at hand, so that a construct is shorter. */
static bool find_shuffle(const struct spirv *s, const struct joint *joint, uint32_t sources[2])
{
    unsigned count = 0;
    bool at_hand = true;
    for (unsigned i = 0; i < joint->count; i++) {
        uint32_t value = ir_value(joint->runs[i]);
        const struct spirv_value *held = &s->values[value];
        if (held->layout == SPIRV_NOWHERE)
            value = 0;
        else if (held->width > 1)
            at_hand = at_hand && joint->runs[i] == all_held(s, value);
        else
            return false;
        if ((count > 0 && sources[0] == value) || (count > 1 && sources[1] == value))
            continue;
        if (count == 2)
            return false;
        sources[count++] = value;
    }
    return count == 2 && !at_hand;
}

static uint32_t shuffle_runs(struct spirv *s, const struct joint *joint, const uint32_t sources[2], enum ir_kind kind)
{
    /* The constants, if any, come second. */
    uint32_t first = sources[0] ? sources[0] : sources[1];
    uint32_t second = sources[0] ? sources[1] : 0;
    unsigned first_width = s->values[first].width;

    uint32_t words[4];
    unsigned picks = 0, component = 0, word_count = 0;
    for (unsigned i = 0; i < joint->count; i++) {
        ir_ref run = joint->runs[i];
        if (ir_is_constant(s->program, run)) {
            picks |= (first_width + word_count) << 3 * component++;
            words[word_count++] = ir_constant_word(s->program, run, 0);
            continue;
        }
        for (unsigned position = 0; position < ir_width(run); position++)
            picks |= (ir_component(run, position) + (ir_value(run) == first ? 0 : first_width)) << 3 * component++;
    }
    if (word_count == 1)
        words[word_count++] = words[0];

    uint32_t a = spirv_operand(s, all_held(s, first), kind);
    uint32_t b = second ? spirv_operand(s, all_held(s, second), kind) : spirv_constant(s, kind, words, word_count);
    return shuffle(s, kind, a, b, picks, component);
}

static uint32_t join(struct spirv *s, const struct joint *joint, enum ir_kind kind)
{
    if (joint->count == 1)
        return spirv_operand(s, joint->runs[0], kind);

    uint32_t parts[4] = {0};
    if (find_shuffle(s, joint, parts))
        return shuffle_runs(s, joint, parts, kind);
    for (unsigned i = 0; i < joint->count; i++)
        parts[i] = spirv_operand(s, joint->runs[i], kind);
    return compose(s, kind, joint->width, parts, joint->count);
}

static uint32_t from_construct(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    struct joint joint = look_through(s, ref);
    enum ir_kind natural = joint.count == 1 ? kind : shared_kind(s, &joint, kind);
    return natural == kind ? join(s, &joint, kind) : cast(s, ref, natural, kind);
}

/* A construct waits for its users, which may want only single components: a store to a buffer, for one. Constructs of
 * constructs do not wait, which bounds the depth of the calls, and nor do those whose operands may be spilled. */
void spirv_construct(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    enum ir_kind kind = spirv_kind(insn->kind);
    bool defer = !s->spills;
    for (unsigned i = 0; i < 4; i++)
        defer &= s->values[ir_value(insn->arg[i])].layout != SPIRV_DEFERRED;
    if (defer) {
        s->values[value].layout = SPIRV_DEFERRED;
        s->values[value].kind = (uint8_t)kind;
        return;
    }
    struct joint joint = look_through(s, ir_whole(s->program, value));
    kind = shared_kind(s, &joint, kind);
    spirv_define(s, value, join(s, &joint, kind), kind, insn->width);
}

/* ---- Any operand ---- */

static NEVER_INLINE uint32_t from_constant(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    const struct ir_insn *insn = ir_insn_of(s->program, ref);
    assert(insn->op == IR_CONST);
    struct spirv_value *held = &s->values[ir_value(ref)];
    held->key = (uint16_t)spirv_form_key(ref, kind); /* the declarations know its other forms */
    const uint32_t *arg = insn->arg;
    if (ir_width(ref) == 1)
        return held->id = spirv_scalar(s, kind, arg[ir_component(ref, 0)]);
    const uint32_t words[] = {arg[ir_component(ref, 0)], arg[ir_component(ref, 1)], arg[ir_component(ref, 2)],
                              arg[ir_component(ref, 3)]};
    return held->id = spirv_constant(s, kind, words, ir_width(ref));
}

/* The commonest new form: some components of a value that is held whole in the same kind. */
static NEVER_INLINE uint32_t make_selection(struct spirv *s, ir_ref ref, enum ir_kind kind, struct spirv_value *held)
{
    return keep_form(s, held, 0, spirv_form_key(ref, kind), select_components(s, ref, kind, held->id));
}

static NEVER_INLINE uint32_t make_form(struct spirv *s, ir_ref ref, enum ir_kind kind, struct spirv_value *held,
                                       uint32_t form)
{
    uint32_t id;
    if (held->layout == SPIRV_WHOLE)
        id = from_whole(s, ref, kind);
    else if (held->layout == SPIRV_DEFERRED)
        id = from_construct(s, ref, kind);
    else
        id = from_scalars(s, ref, kind);
    return keep_form(s, held, form, spirv_form_key(ref, kind), id);
}

/* All the work is in calls at its end, so that this saves no registers. */
static inline uint32_t derive(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    struct spirv_value *held = &s->values[ir_value(ref)];
    if (held->layout == SPIRV_NOWHERE)
        return from_constant(s, ref, kind);
    uint32_t form = find_form(s, held, spirv_form_key(ref, kind));
    if (form && s->node < s->forms.items[form].reach)
        return s->forms.items[form].id;
    if (!form && held->layout == SPIRV_WHOLE && held->kind == kind)
        return make_selection(s, ref, kind, held);
    return make_form(s, ref, kind, held, form);
}

static NEVER_INLINE uint32_t derive_spilled(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    const struct spirv_value *held = &s->values[ir_value(ref)];
    spirv_reload(s, ir_value(ref));
    return ref == all_held(s, ir_value(ref)) && kind == held->kind ? held->id : derive(s, ref, kind);
}

uint32_t spirv_derive(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    return s->spills && s->spills[ir_value(ref)].variable ? derive_spilled(s, ref, kind) : derive(s, ref, kind);
}
