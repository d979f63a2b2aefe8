/* A listing is comments, a profile, and instructions. The tokens that come of it go through the decoder, so that the
 * grammar is checked in one place. */
#include "dxbc/assemble.h"

#include "base/options.h"
#include "dxbc/listing/parse.h"
#include "dxbc/listing/tables.h"
#include "dxbc/write.h"

struct source_line {
    uint32_t number;
    uint32_t offset; /* of its first token, in bytes */
};

struct assembler {
    struct parser parser;
    struct tables tables;
    struct dxbc_contents contents;
    ARRAY_OF(struct source_line) lines;
    struct dxbc_program program;
};

static void parse_header_comment(struct assembler *assembler)
{
    struct scanner *scanner = &assembler->parser.scanner;
    int feature = scan_name(scanner, syntax_features);
    if (feature >= 0)
        assembler->contents.features |= 1U << feature;
    else if (scan_accept(scanner, "Resource Bindings:") || scan_accept(scanner, "Available Class Types:"))
        work_note(scanner->work, DXL_NOTE_APPROXIMATION,
                  "buffers, bindings and classes are only comments: the container gets no reflection data");
    else
        tables_parse_comment(&assembler->tables, scanner);
}

/* Takes a profile, such as ps_5_0, and returns its model; or 0. */
static unsigned accept_profile(struct scanner *scanner, dxl_stage *stage)
{
    struct scanner after = *scanner;
    int found = scan_name(&after, syntax_stages);
    if (found < 0 || !scan_accept(&after, "_") || !scan_sees_digit(&after))
        return 0;
    unsigned major = (unsigned)scan_unsigned(&after, 15);
    scan_expect(&after, "_");
    unsigned minor = scan_accept(&after, "x") ? 1 : (unsigned)scan_unsigned(&after, 15);
    *stage = (dxl_stage)found;
    *scanner = after;
    return major << 4 | minor;
}

/* A C header from fxc has its listing between #if 0 and #endif, and one with debug information has #line. */
static bool is_directive(struct scanner *scanner)
{
    return scan_accept(scanner, "# line") || scan_accept(scanner, "# if 0");
}

static void parse_header(struct assembler *assembler)
{
    struct scanner *scanner = &assembler->parser.scanner;
    bool in_level_9 = false; /* fxc lists that code first, as a shader of model 2 */
    while (scan_line(scanner)) {
        if (scan_accept(scanner, "//"))
            parse_header_comment(assembler);
        else if (scan_peek(scanner) && !is_directive(scanner)) {
            struct scanner start = *scanner;
            unsigned model = accept_profile(scanner, &assembler->contents.stage);
            in_level_9 |= model >> 4 == 2;
            if (in_level_9 && model < DXBC_MODEL_4_0)
                continue;
            if (!dxbc_is_model(model) || !scan_is_done(scanner))
                scan_fail(&start, "a profile from 4_0 to 5_1, such as ps_5_0, to start the listing");
            if (in_level_9)
                work_note(scanner->work, DXL_NOTE_APPROXIMATION, "the code for feature level 9 is left out");
            assembler->parser.model = assembler->contents.model = (enum dxbc_model)model;
            return;
        }
    }
    scanner->work->place.line = max_u32(scanner->line, 1);
    work_fail(scanner->work, DXL_ERROR_MALFORMED, "the listing ends without a profile from 4_0 to 5_1, such as ps_5_0");
}

static void parse_program(struct assembler *assembler)
{
    struct parser *parser = &assembler->parser;
    struct scanner *scanner = &parser->scanner;
    parser_put(parser, (uint32_t)assembler->contents.stage << 16 | parser->model);
    parser_put(parser, 0);
    while (scan_line(scanner) && !scan_accept(scanner, "# endif")) {
        if (scan_is_done(scanner) || is_directive(scanner))
            continue;
        *ARRAY_PUSH(scanner->work, assembler->lines) = (struct source_line){scanner->line, parser->tokens.count * 4};
        parse_instruction(parser);
        if (parser->tokens.count > LIMIT_CONTAINER_SIZE / 4)
            work_fail(scanner->work, DXL_ERROR_LIMIT, "the program is past the limit of %u MiB",
                      LIMIT_CONTAINER_SIZE >> 20);
    }
    parser->tokens.items[1] = parser->tokens.count;
    for (uint32_t i = 0; i < parser->tokens.count; i++)
        store_u32(&parser->tokens.items[i], parser->tokens.items[i]);
    assembler->contents.code = (dxl_bytes){parser->tokens.items, (size_t)parser->tokens.count * 4};
}

static void decode(struct work *work, void *argument)
{
    struct assembler *assembler = argument;
    const struct dxbc_contents *contents = &assembler->contents;
    struct dxbc_container container = {.data = contents->code.data, .stage = contents->stage, .model = contents->model};
    container.code = (struct dxbc_chunk){.data = container.data, .size = (uint32_t)contents->code.size};
    dxbc_program_read(work, &container, &assembler->program);
}

/* If the decoder fails, it runs again from the line at which it stopped, so that its message names that line. */
static void check_program(struct work *work, struct assembler *assembler)
{
    work_leave_place(work);
    if (work_try(work, decode, assembler) == DXL_OK)
        return;
    for (uint32_t i = 0; i < assembler->lines.count && assembler->lines.items[i].offset <= work->place.offset; i++)
        work->place.line = assembler->lines.items[i].number;
    decode(work, assembler);
    work_leave_place(work);
}

/* What the container says beside the code follows from the code. */
static void describe_program(const struct dxbc_program *program, struct dxbc_contents *contents)
{
    static const struct {
        uint32_t flag, feature;
    } implied[] = {{DXBC_GLOBAL_DOUBLES, DXBC_FEATURE_DOUBLES},
                   {DXBC_GLOBAL_RAW_AND_STRUCTURED, DXBC_FEATURE_RAW_AND_STRUCTURED},
                   {DXBC_GLOBAL_MINIMUM_PRECISION, DXBC_FEATURE_MINIMUM_PRECISION},
                   {DXBC_GLOBAL_DOUBLE_EXTENSIONS, DXBC_FEATURE_DOUBLE_EXTENSIONS}};
    for (uint32_t i = 0; i < program->count; i++) {
        const struct dxbc_instruction *instruction = &program->instructions[i];
        for (size_t k = 0; instruction->opcode == DXBC_OP_DCL_GLOBAL_FLAGS && k < COUNT_OF(implied); k++)
            contents->features |= dxbc_global_flags(instruction) & implied[k].flag ? implied[k].feature : 0;
        if (instruction->opcode == DXBC_OP_ABORT || instruction->opcode == DXBC_OP_DEBUG_BREAK ||
            (instruction->opcode == DXBC_OP_CUSTOMDATA && dxbc_custom_class(instruction) == DXBC_CUSTOM_MESSAGE))
            contents->checksum = DXBC_CHECKSUM_DEBUG;
    }
}

static void finish_signatures(struct work *work, struct assembler *assembler)
{
    tables_infer(work, &assembler->tables, &assembler->program);
    for (enum dxbc_signature_kind kind = 0; kind < DXBC_SIGNATURE_KINDS; kind++) {
        const struct table *table = &assembler->tables.kinds[kind];
        uint32_t count = table->elements.count;
        struct dxbc_element *elements = work_copy(work, table->elements.items, count, sizeof *elements);
        for (uint32_t i = 0; tables_is_output(assembler->contents.stage, kind) && i < count; i++)
            elements[i].usage_mask ^= 15;
        assembler->contents.signatures[kind] = (struct dxbc_signature){elements, count};
    }
}

dxl_bytes dxbc_assemble(struct work *work, dxl_bytes text)
{
    work_leave_place(work);
    if (text.size >= 4 && load_u32(text.data) == DXBC_MAGIC)
        work_fail(work, DXL_ERROR_MALFORMED, "this is a compiled shader already: `dxbc-lift --asm` prints its listing");
    struct assembler assembler = {.parser.scanner = scan_open(work, text)};
    parse_header(&assembler);
    parse_program(&assembler);
    check_program(work, &assembler);
    describe_program(&assembler.program, &assembler.contents);
    finish_signatures(work, &assembler);
    return dxbc_write(work, &assembler.contents);
}
