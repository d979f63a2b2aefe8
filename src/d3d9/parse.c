/* One line of a listing to its tokens. What may stand where is left to the decoder. */
#include "base/listing/literal.h"
#include "d3d9/syntax.h"

#define OPERAND 0x80000000U
#define RELATIVE 0x2000U
#define PREDICATED (1U << 28)
#define COISSUED (1U << 30)

struct parser {
    struct scanner *scanner;
    unsigned family;
    unsigned opcode, control;
    uint32_t result;      /* the destination's modifiers and shift, in their places */
    uint32_t declaration; /* the token of a `dcl` */
    struct d3d9_tokens tokens;
};

struct operand {
    unsigned kind, number;
    uint32_t index; /* its token, or 0 */
    uint32_t bits;  /* the mask, or the swizzle and the modifier, in their places */
};

bool d3d9_line_is_done(struct scanner *scanner)
{
    return scan_is_done(scanner) || scan_peek(scanner) == ';';
}

/* ---- Operands ---- */

static uint32_t register_token(unsigned kind, unsigned number)
{
    if (kind == D3D9_REG_TEXTURE)
        kind = D3D9_REG_ADDRESS;
    else if (number >= 2048)
        kind = 10 + number / 2048;
    return OPERAND | (kind & 7) << 28 | (kind & 24) << 8 | number % 2048;
}

/* Takes a letter of a mask or a swizzle, and gives its component; or -1. */
static int accept_component(struct scanner *scanner)
{
    static const char letters[8] = {'x', 'y', 'z', 'w', 'r', 'g', 'b', 'a'};
    const char *found = scanner->at < scanner->end ? memchr(letters, scan_lower(*scanner->at), sizeof letters) : NULL;
    scanner->at += found != NULL;
    return found ? (int)(found - letters) % 4 : -1;
}

/* The last letter stands for those that are left out. */
static uint32_t parse_swizzle(struct scanner *scanner)
{
    if (!scan_accept(scanner, "."))
        return D3D9_SWIZZLE_XYZW;
    uint32_t swizzle = 0;
    for (int i = 0, last = -1; i < 4; i++) {
        int component = accept_component(scanner);
        last = component < 0 ? last : component;
        if (last < 0)
            scan_fail(scanner, "a swizzle, such as xyzw");
        swizzle |= (uint32_t)last << 2 * i;
    }
    return swizzle;
}

static uint32_t parse_mask(struct scanner *scanner)
{
    if (!scan_accept(scanner, "."))
        return 15;
    uint32_t mask = 0;
    for (int component; (component = accept_component(scanner)) >= 0; mask |= 1U << component)
        if (mask >> component)
            work_fail(scanner->work, DXL_ERROR_MALFORMED, "a mask names each component once, in the order xyzw");
    if (!mask)
        scan_fail(scanner, "a mask, such as xyz");
    return mask;
}

/* Later listings write a literal so. */
static void refuse_inline_literal(struct scanner *scanner)
{
    if (scan_accept(scanner, "l ("))
        work_fail(scanner->work, DXL_ERROR_MALFORMED,
                  "Direct3D 9 has no l(): give the numbers to a free constant, as in \"def c7, 0.5, 0, 0, 0\" before "
                  "the first instruction, and read c7.x");
}

static struct operand parse_register(const struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    refuse_inline_literal(scanner);
    for (size_t i = 0; i < COUNT_OF(d3d9_named_registers); i++)
        if (scan_accept(scanner, d3d9_named_registers[i].name))
            return (struct operand){.kind = d3d9_named_registers[i].kind, .number = d3d9_named_registers[i].number};
    const char *prefixes[D3D9_REG_COUNT];
    for (unsigned kind = 0; kind < D3D9_REG_COUNT; kind++) {
        bool exists = (d3d9_registers[kind].readers | d3d9_registers[kind].writers) & parser->family;
        prefixes[kind] = exists ? d3d9_register_prefix(kind, parser->family) : NULL;
    }
    int kind = scan_name(scanner, (struct names)NAMES(prefixes));
    if (kind < 0)
        scan_fail(scanner, "a register of this profile");
    struct operand operand = {.kind = (unsigned)kind};
    if (scan_peek(scanner) != '[')
        operand.number = (unsigned)scan_unsigned(scanner, d3d9_registers[kind].count - 1U);
    return operand;
}

/* Takes any sum in brackets: c4[a0.x], c[a0.x + 4], c[4 + aL] and c[4] are all written. */
static void parse_index(const struct parser *parser, struct operand *operand)
{
    struct scanner *scanner = parser->scanner;
    if (!scan_accept(scanner, "["))
        return;
    do {
        if (scan_sees_digit(scanner))
            operand->number +=
                (unsigned)scan_unsigned(scanner, d3d9_registers[operand->kind].count - 1U - operand->number);
        else if (!operand->index && parser->family != D3D9_VS1 && scan_accept(scanner, "aL"))
            operand->index = register_token(D3D9_REG_LOOP, 0) | parse_swizzle(scanner) << 16;
        else if (!operand->index && scan_accept(scanner, "a0"))
            operand->index = register_token(D3D9_REG_ADDRESS, 0) | parse_swizzle(scanner) << 16;
        else
            scan_fail(scanner, "a number, or one index such as a0.x");
    } while (scan_accept(scanner, "+"));
    scan_expect(scanner, "]");
    if (parser->family == D3D9_VS1 && operand->index >> 16 & 3)
        work_fail(scanner->work, DXL_ERROR_MALFORMED, "the only index of vs_1_1 is a0.x");
}

static struct operand parse_source(const struct parser *parser)
{
    static const char *const befores[] = {"", "-", "!", "1 -"};
    static const char *const afters[] = {"", "_bias", "_bx2", "_x2", "_dz", "_dw", "_abs", "_db", "_da"};
    struct scanner *scanner = parser->scanner;
    char before = *befores[scan_name(scanner, (struct names)NAMES(befores))];
    struct operand operand = parse_register(parser);
    parse_index(parser, &operand);
    int after = scan_name(scanner, (struct names)NAMES(afters));
    after -= after >= 7 ? 3 : 0; /* the last two are _dz and _dw in a colour's letters */
    parse_index(parser, &operand);
    for (uint32_t modifier = 0; modifier < COUNT_OF(d3d9_source_modifiers); modifier++) {
        const struct d3d9_affixes *affixes = &d3d9_source_modifiers[modifier];
        if (*affixes->before == before && !strcmp(affixes->after, afters[after])) {
            operand.bits = modifier << 24 | parse_swizzle(scanner) << 16;
            return operand;
        }
    }
    work_fail(scanner->work, DXL_ERROR_MALFORMED, "%s cannot be combined with the sign before it", afters[after]);
}

static void put(struct parser *parser, uint32_t token)
{
    assert(parser->tokens.count < D3D9_MOST_TOKENS);
    parser->tokens.items[parser->tokens.count++] = token;
}

static void put_operand(struct parser *parser, struct operand operand)
{
    put(parser, register_token(operand.kind, operand.number) | operand.bits | (operand.index ? RELATIVE : 0));
    if (operand.index && parser->family != D3D9_VS1)
        put(parser, operand.index);
}

/* ---- Instructions ---- */

static void parse_opcode(struct parser *parser)
{
    static const struct {
        const char *name;
        uint8_t opcode, control;
    } aliases[] = {{"texld", D3D9_OP_TEX, 0},
                   {"texldp", D3D9_OP_TEX, D3D9_TEX_PROJECT},
                   {"texldb", D3D9_OP_TEX, D3D9_TEX_BIAS},
                   {"texcrd", D3D9_OP_TEXCOORD, 0},
                   {"breakp", D3D9_OP_BREAKP, 0}};
    const char *names[D3D9_OP_COUNT + COUNT_OF(aliases)];
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        names[i] = i < D3D9_OP_COUNT ? d3d9_opcodes[i].name : aliases[i - D3D9_OP_COUNT].name;
    struct scanner after = *parser->scanner;
    int found = scan_name(&after, (struct names)NAMES(names));
    if (found < 0 || (after.at < after.end && scan_is_alphanumeric(*after.at)))
        scan_fail(parser->scanner, "an instruction");
    *parser->scanner = after;
    parser->opcode = found < D3D9_OP_COUNT ? (unsigned)found : aliases[found - D3D9_OP_COUNT].opcode;
    parser->control = found < D3D9_OP_COUNT ? 0 : aliases[found - D3D9_OP_COUNT].control;
}

static void parse_declaration(struct parser *parser)
{
    struct scanner *scanner = parser->scanner, after = *scanner;
    int kind = scan_name(scanner, (struct names)NAMES(d3d9_sampler_kinds));
    int usage = scan_accept(&after, "_") ? scan_name(&after, (struct names)NAMES(d3d9_usage_names)) : -1;
    parser->declaration = OPERAND | (kind > 0 ? (uint32_t)kind << 27 : 0);
    if (usage < 0)
        return;
    *scanner = after;
    parser->declaration |=
        (uint32_t)usage | (scan_sees_digit(scanner) ? (uint32_t)scan_unsigned(scanner, 15) << 16 : 0);
}

static void parse_suffixes(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    unsigned opcode = parser->opcode;
    int found;
    if (opcode == D3D9_OP_DCL)
        parse_declaration(parser);
    if ((opcode == D3D9_OP_IF || opcode == D3D9_OP_BREAK || opcode == D3D9_OP_SETP) &&
        (found = scan_name(scanner, (struct names)NAMES(d3d9_comparisons))) >= 0) {
        parser->control = (unsigned)found;
        parser->opcode = opcode == D3D9_OP_IF ? D3D9_OP_IFC : opcode == D3D9_OP_BREAK ? D3D9_OP_BREAKC : opcode;
    }
    while (scan_peek(scanner) == '_') {
        bool has_result = d3d9_opcodes[opcode].destinations || parser->opcode == D3D9_OP_BREAK;
        if (has_result && (found = scan_name(scanner, (struct names)NAMES(d3d9_result_modifiers))) >= 0)
            parser->result |= 1U << (20 + found);
        else if (has_result && parser->result < 1U << 24 &&
                 (found = scan_name(scanner, (struct names)NAMES(d3d9_shifts))) >= 0)
            parser->result |= (uint32_t)found << 24;
        else
            scan_fail(scanner, "a modifier that this instruction has");
    }
}

/* Microsoft's disassembler prints the operand of `breakp` as if it were a destination, so that its negation shows as a
 * shift and its swizzle as modifiers and a mask: `break_d8_pp p0.yw` is `breakp !p0.z`. */
static bool accept_misprinted_break(struct parser *parser)
{
    struct scanner after = *parser->scanner;
    if (!scan_accept(&after, "p0") || !(parser->result || (scan_accept(&after, ".") && d3d9_line_is_done(&after))))
        return false;
    scan_word(parser->scanner);
    put(parser,
        register_token(D3D9_REG_PREDICATE, 0) | (parser->result & 15U << 24) | (parser->result >> 20 & 3) * 0x55 << 16);
    return true;
}

static void parse_literals(struct parser *parser)
{
    static const char *const truths[] = {"false", "true"};
    struct scanner *scanner = parser->scanner;
    for (unsigned i = 0; i < (parser->opcode == D3D9_OP_DEFB ? 1U : 4U); i++) {
        scan_expect(scanner, ",");
        refuse_inline_literal(scanner);
        put(parser, parser->opcode == D3D9_OP_DEF    ? literal_parse(scanner, 'f')
                    : parser->opcode == D3D9_OP_DEFI ? scan_integer(scanner)
                                                     : scan_required_name(scanner, (struct names)NAMES(truths)));
    }
}

static void parse_operands(struct parser *parser, const struct operand *predicate)
{
    struct scanner *scanner = parser->scanner;
    bool has_destination = d3d9_opcodes[parser->opcode].destinations;
    if (parser->opcode == D3D9_OP_DCL)
        put(parser, parser->declaration);
    if (has_destination) {
        struct operand destination = parse_register(parser);
        parse_index(parser, &destination);
        destination.bits = parser->result | parse_mask(scanner) << 16;
        put_operand(parser, destination);
    }
    if (predicate)
        put(parser, register_token(predicate->kind, predicate->number) | predicate->bits);
    if (parser->opcode == D3D9_OP_BREAK && !d3d9_line_is_done(scanner)) {
        parser->opcode = D3D9_OP_BREAKP;
        if (accept_misprinted_break(parser))
            return;
    }
    if (parser->opcode == D3D9_OP_DEF || parser->opcode == D3D9_OP_DEFI || parser->opcode == D3D9_OP_DEFB)
        parse_literals(parser);
    for (unsigned i = 0; i < d3d9_source_count(parser->opcode, parser->family); i++) {
        if (i || has_destination)
            scan_expect(scanner, ",");
        put_operand(parser, parse_source(parser));
    }
}

static void parse_operation(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t flags = parser->family & D3D9_PS1 && scan_accept(scanner, "+") ? COISSUED : 0;
    struct operand predicate;
    if (scan_accept(scanner, "(")) {
        predicate = parse_source(parser);
        scan_expect(scanner, ")");
        flags |= PREDICATED;
    }
    parse_opcode(parser);
    parse_suffixes(parser);
    put(parser, 0);
    parse_operands(parser, flags & PREDICATED ? &predicate : NULL);
    parser->tokens.items[0] = (parser->opcode == D3D9_OP_PHASE ? D3D9_TOKEN_PHASE : parser->opcode) | flags |
                              parser->control << 16 |
                              (parser->family & D3D9_SM23 ? (parser->tokens.count - 1) << 24 : 0);
}

struct d3d9_tokens d3d9_parse_instruction(struct scanner *scanner, unsigned family)
{
    struct parser parser = {.scanner = scanner, .family = family};
    if (scan_accept(scanner, "tokens")) {
        do
            put(&parser, scan_integer(scanner));
        while (parser.tokens.count < D3D9_MOST_TOKENS && scan_accept(scanner, ","));
    } else {
        parse_operation(&parser);
    }
    if (!d3d9_line_is_done(scanner))
        scan_fail(scanner, "the end of the line");
    return parser.tokens;
}
