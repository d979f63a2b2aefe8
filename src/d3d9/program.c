#include "d3d9/program.h"

#include "base/profile.h"

#define OPERAND_MARK 0x80000000U
#define OPERAND_RELATIVE 0x2000U
#define INSTRUCTION_PREDICATED 0x10000000U
#define INSTRUCTION_COISSUED 0x40000000U

#define KIND(name) (1U << D3D9_REG_##name)
#define FLOAT_SOURCES (KIND(TEMP) | KIND(INPUT) | KIND(CONST) | KIND(TEXTURE) | KIND(MISC) | KIND(ADDRESS) | KIND(LOOP))
#define CONDITIONS (KIND(BOOLEAN) | KIND(PREDICATE))

struct decoder {
    struct work *work;
    struct d3d9_program *program;
    const uint8_t *at, *end;
    unsigned family;
    unsigned third_kind;         /* what the number of `a0` stands for */
    uint32_t readable, writable; /* masks of kinds */
    ARRAY_OF(uint32_t) open;     /* the instructions that start the constructs around this one */
    bool has_calls;
};

#define FAIL(decoder, ...) work_fail((decoder)->work, DXL_ERROR_MALFORMED, __VA_ARGS__)

/* The kinds that the first two sources take, where that is not FLOAT_SOURCES. */
static const uint32_t special_sources[D3D9_OP_COUNT][2] = {
    [D3D9_OP_CALL] = {KIND(LABEL)},        [D3D9_OP_CALLNZ] = {KIND(LABEL), CONDITIONS},
    [D3D9_OP_LABEL] = {KIND(LABEL)},       [D3D9_OP_LOOP] = {KIND(LOOP), KIND(INTEGER)},
    [D3D9_OP_REP] = {KIND(INTEGER)},       [D3D9_OP_IF] = {CONDITIONS},
    [D3D9_OP_BREAKP] = {CONDITIONS},       [D3D9_OP_TEX] = {0, KIND(SAMPLER)},
    [D3D9_OP_TEXLDD] = {0, KIND(SAMPLER)}, [D3D9_OP_TEXLDL] = {0, KIND(SAMPLER)},
};

unsigned d3d9_family_of(uint32_t version)
{
    unsigned major = version >> 8 & 255, minor = version & 255;
    bool is_pixel = version >> 16 == D3D9_VERSION_PIXEL;
    if (!is_pixel && version >> 16 != D3D9_VERSION_VERTEX)
        return 0;
    if (major == 1 && minor <= (is_pixel ? 4U : 1U))
        return !is_pixel ? D3D9_VS1 : minor == 4 ? D3D9_PS14 : D3D9_PS11;
    if (major == 2 && (minor <= 1 || minor == 255))
        return is_pixel ? D3D9_PS2 : D3D9_VS2;
    if (major == 3 && (minor == 0 || minor == 255))
        return is_pixel ? D3D9_PS3 : D3D9_VS3;
    return 0;
}

const char *d3d9_profile_name(struct work *work, const struct d3d9_program *program)
{
    return profile_name(work, program->is_pixel ? "ps" : "vs", program->major, program->minor);
}

dxl_bytes d3d9_find_comment(const struct d3d9_program *program, const char tag[static 4])
{
    for (uint32_t i = 0; i < program->comments.count; i++) {
        dxl_bytes bytes = program->comments.items[i].bytes;
        if (bytes.size >= 4 && !memcmp(bytes.data, tag, 4))
            return (dxl_bytes){(const uint8_t *)bytes.data + 4, bytes.size - 4};
    }
    return (dxl_bytes){0};
}

/* ---- Operands ---- */

static _Noreturn void fail_at_end(const struct decoder *d)
{
    if ((size_t)(d->end - (const uint8_t *)d->program->bytes.data) < d->program->bytes.size)
        work_fail(d->work, DXL_ERROR_LIMIT, "the shader is longer than the limit of %u bytes (--max-size)",
                  d->work->limits.container_size);
    FAIL(d, "the shader stops before its end token: the file is cut short");
}

static inline uint32_t take_token(struct decoder *d)
{
    if (d->end - d->at < 4)
        fail_at_end(d);
    d->at += 4;
    return load_u32(d->at - 4);
}

static inline unsigned token_kind(uint32_t token)
{
    return (token >> 28 & 7) | (token >> 8 & 24);
}

static _Noreturn void fail_register(const struct decoder *d, uint32_t token, unsigned kind, unsigned number)
{
    if (!(token & OPERAND_MARK) || kind >= D3D9_REG_COUNT || !d3d9_registers[kind].prefix)
        FAIL(d, "0x%08x is not an operand: the file is damaged", token);
    const struct d3d9_register_info *info = &d3d9_registers[kind];
    if (number >= info->count)
        FAIL(d, "there is no register %s%u: the last is %s%u", info->prefix, number, info->prefix, info->count - 1U);
    FAIL(d, "a '%s' register cannot stand here in %s", info->prefix, d3d9_profile_name(d->work, d->program));
}

static void read_index(struct decoder *d, struct d3d9_operand *operand)
{
    uint32_t indexed = d->family & D3D9_PS1 ? 0 : KIND(CONST) | (d->family & D3D9_SM3 ? KIND(INPUT) | KIND(OUTPUT) : 0);
    if (!(indexed >> operand->kind & 1))
        FAIL(d, "a '%s' register cannot have a relative address in %s", d3d9_registers[operand->kind].prefix,
             d3d9_profile_name(d->work, d->program));
    operand->index_kind = D3D9_REG_ADDRESS;
    if (d->family == D3D9_VS1)
        return;
    uint32_t token = take_token(d);
    operand->index_kind = (uint8_t)token_kind(token);
    operand->index_component = token >> 16 & 3;
    bool is_index =
        operand->index_kind == D3D9_REG_LOOP || (operand->index_kind == D3D9_REG_ADDRESS && d->family & D3D9_VS);
    if (!(token & OPERAND_MARK) || token & 0x7ff || !is_index)
        FAIL(d, "0x%08x is not an index: only aL, and in a vertex shader a0, can be one", token);
}

/* Fills in what sources and destinations share, and returns the token. */
static inline uint32_t read_register(struct decoder *d, uint32_t kinds, struct d3d9_operand *operand)
{
    uint32_t token = take_token(d);
    unsigned kind = token_kind(token), number = token & 0x7ff;
    if (kind >= 11 && kind <= 13) {
        number += (kind - 10) * 2048;
        kind = D3D9_REG_CONST;
    } else if (kind == D3D9_REG_TEXTURE) {
        kind = D3D9_REG_COUNT;
    }
    kind = kind == D3D9_REG_ADDRESS ? d->third_kind : kind;
    if (!(token & OPERAND_MARK) || !(kinds >> kind & 1) || number >= d3d9_registers[kind].count)
        fail_register(d, token, kind, number);
    *operand = (struct d3d9_operand){.number = (uint16_t)number, .kind = (uint8_t)kind};
    if (token & OPERAND_RELATIVE)
        read_index(d, operand);
    return token;
}

static inline void read_source(struct decoder *d, uint32_t kinds, struct d3d9_operand *operand)
{
    uint32_t token = read_register(d, kinds & d->readable, operand);
    operand->swizzle = (uint8_t)(token >> 16);
    operand->modifier = token >> 24 & 15;
    _Static_assert(D3D9_MOD_NEGATE == 1, "one test lets a float through with no modifier or with that one");
    if (operand->modifier <= (FLOAT_SOURCES >> operand->kind & 1))
        return;
    bool fits = CONDITIONS >> operand->kind & 1
                    ? operand->modifier == D3D9_MOD_NOT
                    : operand->modifier < D3D9_MOD_NOT && FLOAT_SOURCES >> operand->kind & 1;
    if (!fits)
        FAIL(d, "a '%s' register cannot have the modifier %u", d3d9_registers[operand->kind].prefix, operand->modifier);
}

static inline void read_destination(struct decoder *d, uint32_t kinds, struct d3d9_operand *operand)
{
    uint32_t token = read_register(d, kinds, operand);
    operand->mask = token >> 16 & 15;
    operand->modifier = token >> 20 & 7;
    operand->shift = (int8_t)((int)((token >> 24 & 15) ^ 8) - 8);
}

/* ---- Instructions ---- */

static void read_declaration(struct decoder *d, struct d3d9_instruction *insn)
{
    uint32_t kinds = insn->opcode == D3D9_OP_DEF    ? KIND(CONST)
                     : insn->opcode == D3D9_OP_DEFI ? KIND(INTEGER)
                                                    : KIND(BOOLEAN);
    if (insn->opcode == D3D9_OP_DCL) {
        uint32_t token = take_token(d);
        insn->usage = token & 31;
        insn->usage_index = token >> 16 & 15;
        insn->sampler_kind = token >> 27 & 15;
        if (insn->usage >= D3D9_USAGE_COUNT || insn->sampler_kind > D3D9_SAMPLER_VOLUME)
            FAIL(d, "0x%08x is neither a usage nor a kind of sampler: the file is damaged", token);
        kinds = d->readable & (KIND(INPUT) | KIND(TEXTURE) | KIND(SAMPLER) | KIND(MISC));
        kinds |= d->family == D3D9_VS3 ? KIND(OUTPUT) : 0;
    }
    read_destination(d, kinds, &insn->destination);
    if (insn->destination.index_kind || insn->is_predicated)
        FAIL(d, "a declaration cannot have a relative address or a predicate");
    unsigned literals = insn->opcode == D3D9_OP_DCL ? 0 : insn->opcode == D3D9_OP_DEFB ? 1 : 4;
    for (unsigned i = 0; i < literals; i++)
        insn->literal[i] = take_token(d);
}

static uint32_t destination_kinds(const struct decoder *d, unsigned opcode)
{
    if (opcode == D3D9_OP_SETP)
        return KIND(PREDICATE);
    if (opcode == D3D9_OP_MOVA)
        return KIND(ADDRESS);
    if (opcode == D3D9_OP_TEXKILL)
        return d->readable & (KIND(TEMP) | KIND(TEXTURE) | KIND(INPUT));
    if (d->family == D3D9_PS11 && opcode >= D3D9_OP_TEXCOORD && opcode != D3D9_OP_CND && opcode != D3D9_OP_CMP)
        return KIND(TEXTURE);
    return d->writable & ~KIND(PREDICATE);
}

static void read_operands(struct decoder *d, struct d3d9_instruction *insn)
{
    unsigned opcode = insn->opcode;
    if (d3d9_opcodes[opcode].destinations)
        read_destination(d, destination_kinds(d, opcode), &insn->destination);
    if (insn->is_predicated)
        read_source(d, KIND(PREDICATE), &insn->predicate);
    insn->source_count = (uint8_t)d3d9_source_count(opcode, d->family);
    for (unsigned i = 0; i < insn->source_count; i++) {
        uint32_t special = i < 2 ? special_sources[opcode][i] : 0;
        read_source(d, special ? special : FLOAT_SOURCES, &insn->sources[i]);
    }
}

static void open_construct(struct decoder *d, uint32_t index)
{
    if (d->open.count >= d->work->limits.nesting)
        work_fail(d->work, DXL_ERROR_LIMIT, "control flow nests deeper than the limit of %u (--max-nesting)",
                  d->work->limits.nesting);
    *ARRAY_PUSH(d->work, d->open) = index;
}

/* Joins an `else` or an end to the innermost construct, which `wanted` must have started. */
static void continue_construct(struct decoder *d, uint32_t index, unsigned wanted)
{
    struct d3d9_instruction *all = d->program->instructions.items;
    struct d3d9_instruction *start = d->open.count ? &all[ARRAY_LAST(d->open)] : NULL;
    bool is_else = all[index].opcode == D3D9_OP_ELSE;
    if (!start || (start->opcode == D3D9_OP_IFC ? D3D9_OP_IF : start->opcode) != wanted || (is_else && start->partner))
        FAIL(d, "no '%s' is open for this", d3d9_opcodes[wanted].name);
    (start->partner ? &all[start->partner] : start)->partner = index;
    if (!is_else)
        all[index].partner = d->open.items[--d->open.count];
}

static uint32_t innermost_loop(const struct decoder *d)
{
    for (uint32_t depth = d->open.count; depth--;) {
        unsigned opcode = d->program->instructions.items[d->open.items[depth]].opcode;
        if (opcode == D3D9_OP_LOOP || opcode == D3D9_OP_REP)
            return d->open.items[depth];
    }
    FAIL(d, "this is outside any loop");
}

static void check_all_closed(const struct decoder *d)
{
    if (!d->open.count)
        return;
    const struct d3d9_instruction *start = &d->program->instructions.items[ARRAY_LAST(d->open)];
    d->work->place = (struct work_place){.offset = start->offset, .instruction = d3d9_opcodes[start->opcode].name};
    FAIL(d, "this is never closed");
}

static void check_instruction(struct decoder *d, struct d3d9_instruction *insn, uint32_t index)
{
    unsigned opcode = insn->opcode;
    if ((opcode == D3D9_OP_IFC || opcode == D3D9_OP_BREAKC || opcode == D3D9_OP_SETP) &&
        (insn->control < D3D9_GT || insn->control > D3D9_LE))
        FAIL(d, "%u is not a comparison: the file is damaged", insn->control);
    switch (opcode) {
    case D3D9_OP_M4X4:
    case D3D9_OP_M4X3:
    case D3D9_OP_M3X4:
    case D3D9_OP_M3X3:
    case D3D9_OP_M3X2: {
        unsigned last = insn->sources[1].number + d3d9_matrix_rows(opcode) - 1;
        if (last >= d3d9_registers[insn->sources[1].kind].count)
            fail_register(d, OPERAND_MARK, insn->sources[1].kind, last);
        break;
    }
    case D3D9_OP_TEX:
        if (insn->control > D3D9_TEX_BIAS)
            FAIL(d, "%u is not a kind of sampling: the file is damaged", insn->control);
        break;
    case D3D9_OP_IF:
    case D3D9_OP_IFC:
    case D3D9_OP_LOOP:
    case D3D9_OP_REP:
        open_construct(d, index);
        break;
    case D3D9_OP_ELSE:
    case D3D9_OP_ENDIF:
        continue_construct(d, index, D3D9_OP_IF);
        break;
    case D3D9_OP_ENDLOOP:
    case D3D9_OP_ENDREP:
        continue_construct(d, index, opcode == D3D9_OP_ENDLOOP ? D3D9_OP_LOOP : D3D9_OP_REP);
        break;
    case D3D9_OP_BREAK:
    case D3D9_OP_BREAKC:
    case D3D9_OP_BREAKP:
        insn->partner = innermost_loop(d);
        break;
    case D3D9_OP_LABEL:
        check_all_closed(d);
        d->program->main_count = min_u32(d->program->main_count, index);
        d->has_calls = true;
        break;
    case D3D9_OP_CALL:
    case D3D9_OP_CALLNZ:
        d->has_calls = true;
        break;
    default:
        break;
    }
}

static void read_instruction(struct decoder *d, uint32_t token)
{
    struct work *work = d->work;
    unsigned opcode = token & 0xffff;
    opcode = opcode == D3D9_TOKEN_PHASE ? D3D9_OP_PHASE : opcode < D3D9_OP_PHASE ? opcode : D3D9_OP_COUNT;
    if (token & OPERAND_MARK || opcode == D3D9_OP_COUNT || !d3d9_opcodes[opcode].name)
        FAIL(d, "0x%08x is not an instruction: the file is damaged", token);
    work->place.instruction = d3d9_opcodes[opcode].name;
    if (!(d3d9_opcodes[opcode].families & d->family))
        FAIL(d, "%s does not have this instruction", d3d9_profile_name(work, d->program));
    uint32_t index = d->program->instructions.count;
    if (index >= work->limits.instructions)
        work_fail(work, DXL_ERROR_LIMIT, "the program is past the limit of %u instructions (--max-instructions)",
                  index);

    const uint8_t *first_operand = d->at;
    struct d3d9_instruction *insn = ARRAY_PUSH(work, d->program->instructions);
    *insn = (struct d3d9_instruction){.offset = work->place.offset,
                                      .opcode = (uint8_t)opcode,
                                      .control = (uint8_t)(token >> 16),
                                      .is_predicated = token & INSTRUCTION_PREDICATED,
                                      .is_coissued = token & INSTRUCTION_COISSUED && d->family & D3D9_PS1};
    if (opcode == D3D9_OP_DCL || opcode == D3D9_OP_DEF || opcode == D3D9_OP_DEFI || opcode == D3D9_OP_DEFB)
        read_declaration(d, insn);
    else
        read_operands(d, insn);
    unsigned length = (unsigned)(d->at - first_operand) / 4;
    if (d->family & D3D9_SM23 && length != (token >> 24 & 15))
        FAIL(d, "its operands take %u tokens, but it says %u: the file is damaged", length, token >> 24 & 15);
    if (opcode >= D3D9_OP_M4X4)
        check_instruction(d, insn, index);
}

static void read_comment(struct decoder *d, uint32_t token)
{
    size_t size = (token >> 16 & 0x7fff) * (size_t)4;
    if (size > (size_t)(d->end - d->at))
        fail_at_end(d);
    *ARRAY_PUSH(d->work, d->program->comments) = (struct d3d9_comment){d->program->instructions.count, {d->at, size}};
    d->at += size;
}

static void resolve_calls(const struct decoder *d)
{
    struct d3d9_instruction *all = d->program->instructions.items;
    uint32_t *after_label = WORK_ZEROED(d->work, uint32_t, d3d9_registers[D3D9_REG_LABEL].count);
    for (unsigned is_second = 0; is_second < 2; is_second++) {
        for (uint32_t i = 0; i < d->program->instructions.count; i++) {
            unsigned opcode = all[i].opcode, label = all[i].sources[0].number;
            d->work->place = (struct work_place){.offset = all[i].offset, .instruction = d3d9_opcodes[opcode].name};
            if (!is_second && opcode == D3D9_OP_LABEL) {
                if (after_label[label])
                    FAIL(d, "l%u is defined twice", label);
                after_label[label] = i + 1;
            } else if (is_second && (opcode == D3D9_OP_CALL || opcode == D3D9_OP_CALLNZ)) {
                if (!after_label[label])
                    FAIL(d, "l%u is not defined", label);
                all[i].partner = after_label[label] - 1;
            }
        }
    }
}

void d3d9_program_read(struct work *work, dxl_bytes bytes, struct d3d9_program *program)
{
    const uint8_t *start = bytes.data;
    size_t size = bytes.size < work->limits.container_size ? bytes.size : work->limits.container_size;
    struct decoder d = {.work = work, .program = program, .at = start, .end = start + size};
    *program = (struct d3d9_program){.bytes = bytes, .main_count = UINT32_MAX};
    work->place = (struct work_place){0};
    uint32_t version = take_token(&d);
    d.family = program->family = (uint8_t)d3d9_family_of(version);
    if (!d.family)
        FAIL(&d, "0x%08x is not the version of a Direct3D 9 shader, from 1.1 to 3.0", version);
    program->is_pixel = d.family & D3D9_PS;
    d.third_kind = program->is_pixel ? D3D9_REG_TEXTURE : D3D9_REG_ADDRESS;
    program->major = (uint8_t)(version >> 8);
    program->minor = (uint8_t)version;
    for (unsigned kind = 0; kind < D3D9_REG_COUNT; kind++) {
        d.readable |= (uint32_t)((d3d9_registers[kind].readers & d.family) != 0) << kind;
        d.writable |= (uint32_t)((d3d9_registers[kind].writers & d.family) != 0) << kind;
    }

    ARRAY_START(work, program->instructions, min_u32((uint32_t)(size / 12), 256) + 1);
    for (;;) {
        work->place = (struct work_place){.offset = (uint32_t)(d.at - start)};
        uint32_t token = take_token(&d);
        if (token == D3D9_TOKEN_END)
            break;
        if ((token & (OPERAND_MARK | 0xffff)) == D3D9_TOKEN_COMMENT)
            read_comment(&d, token);
        else
            read_instruction(&d, token);
    }
    check_all_closed(&d);
    program->bytes.size = (size_t)(d.at - start);
    program->main_count = min_u32(program->main_count, program->instructions.count);
    if (d.has_calls)
        resolve_calls(&d);
    work_leave_place(work);
}
