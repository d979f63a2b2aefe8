/* Finds the registers that each construct and routine writes, and checks that constructs pair up. */
#include "dxbc/tokens.h"
#include "lift/budget.h"
#include "lift/sm4/flow.h"
#include "lift/sm4/varyings.h"

struct sm4_scan {
    struct lift_scan writes;
    const struct lift_extent **extents; /* by instruction */
    uint32_t calls;
};

/* Stands for the extent of a routine while that is being scanned. */
static const struct lift_extent unfinished;

static void add_destination(struct lifter *l, struct sm4_scan *scan, const struct dxbc_operand *operand)
{
    if (operand->type == DXBC_OPERAND_TEMP) {
        lift_add_write(l, &scan->writes, sm4_temp_slot(l, operand->index[0]), operand->mask);
    } else if (operand->type == DXBC_OPERAND_OUTPUT && operand->relative) {
        for (uint32_t reg = 0; reg < LIFT_IO_REGISTERS; reg++)
            lift_add_write(l, &scan->writes, SM4_OUTPUTS + reg, operand->mask);
    } else if (operand->type == DXBC_OPERAND_OUTPUT) {
        if (operand->index[0] < LIFT_IO_REGISTERS)
            lift_add_write(l, &scan->writes, SM4_OUTPUTS + operand->index[0], operand->mask);
    } else if (sm4_extra_component(operand->type) >= 0) {
        lift_add_write(l, &scan->writes, SM4_EXTRAS, 1U << sm4_extra_component(operand->type));
    }
}

static void add_destinations(struct lifter *l, struct sm4_scan *scan, const struct dxbc_instruction *insn)
{
    dxbc_set_place(l->work, insn);
    for (unsigned i = 0; i < insn->destination_count; i++)
        add_destination(l, scan, &insn->operands[i]);
}

static void add_run(struct lifter *l, struct sm4_scan *scan, const struct dxbc_instruction *run)
{
    for (const uint8_t *at = run->words, *end = dxbc_run_end(run); at < end;) {
        size_t size = dxbc_token_size(load_u32(at));
        uint32_t token = size >= 12 && dxbc_opcode_heads[*at].destination_count == 1 ? load_u32(at + 4) : 0;
        if (token >> 12 == DXBC_PLAIN(TEMP, 1) && dxbc_token_has_mask(token) && sm4_has_temp(l, load_u32(at + 8))) {
            lift_add_write(l, &scan->writes, SM4_TEMPS + load_u32(at + 8), dxbc_token_mask(token));
        } else {
            struct dxbc_decoded decoded;
            dxbc_decode(l->work, &sm4(l)->code, at, &decoded);
            add_destinations(l, scan, &decoded.instruction);
        }
        at += size;
    }
}

static void open_extent(struct lifter *l, struct sm4_scan *scan, uint32_t instruction)
{
    /* This only bounds the scan, and allows each call two extents. The walk makes the exact check. */
    lift_check_nesting(l, max_u32(scan->writes.open.count + 1, 2 * scan->calls) - 2 * scan->calls);
    lift_open_extent(l, &scan->writes, instruction);
}

static void close_extent(struct lifter *l, struct sm4_scan *scan, uint32_t end)
{
    uint32_t first = ARRAY_LAST(scan->writes.open).instruction;
    scan->extents[first] =
        lift_close_extent(l, &scan->writes, end, sm4_ends_routine(&sm4(l)->code.instructions[first]));
}

static void scan_from(struct lifter *l, struct sm4_scan *scan, uint32_t first);

/* The recursion is at most CEILING_CALL_DEPTH deep. */
static void add_routine(struct lifter *l, struct sm4_scan *scan, uint32_t label)
{
    if (scan->extents[label] == &unfinished)
        work_fail(l->work, DXL_ERROR_MALFORMED, "the subroutine calls itself, and Direct3D forbids recursion");
    if (scan->extents[label]) {
        lift_add_extent(l, &scan->writes, scan->extents[label]);
        return;
    }
    lift_check_call_depth(l, scan->calls++);
    scan->extents[label] = &unfinished;
    scan_from(l, scan, label);
    scan->calls--;
}

static void add_methods(struct lifter *l, struct sm4_scan *scan, uint32_t fcall)
{
    struct sm4_method *methods;
    uint32_t count = sm4_methods(l, &sm4(l)->code.instructions[fcall], &methods);
    open_extent(l, scan, fcall);
    for (uint32_t i = 0; i < count; i++)
        add_routine(l, scan, methods[i].label);
    close_extent(l, scan, fcall);
}

static void expect_opener(struct lifter *l, const struct sm4_scan *scan, enum dxbc_opcode opener)
{
    if (sm4(l)->code.instructions[ARRAY_LAST(scan->writes.open).instruction].opcode != opener)
        LIFT_MALFORMED(l, "the innermost open construct is no `%s`", dxbc_opcodes[opener].name);
}

static void scan_instruction(struct lifter *l, struct sm4_scan *scan, uint32_t index)
{
    const struct dxbc_instruction *insn = &sm4(l)->code.instructions[index];
    dxbc_set_place(l->work, insn);
    switch (insn->opcode) {
    case DXBC_OP_IF:
    case DXBC_OP_LOOP:
    case DXBC_OP_SWITCH:
        open_extent(l, scan, index);
        break;
    case DXBC_OP_ENDIF:
    case DXBC_OP_ENDLOOP:
    case DXBC_OP_ENDSWITCH:
        expect_opener(l, scan,
                      insn->opcode == DXBC_OP_ENDIF     ? DXBC_OP_IF
                      : insn->opcode == DXBC_OP_ENDLOOP ? DXBC_OP_LOOP
                                                        : DXBC_OP_SWITCH);
        close_extent(l, scan, index);
        break;
    case DXBC_OP_CASE:
        ARRAY_LAST(scan->writes.open).cases++;
        break;
    case DXBC_OP_RET:
    case DXBC_OP_RETC:
        ARRAY_LAST(scan->writes.open).returns_early |=
            insn->operand_count ||
            !sm4_ends_routine(&sm4(l)->code.instructions[ARRAY_LAST(scan->writes.open).instruction]);
        break;
    case DXBC_OP_CALL:
    case DXBC_OP_CALLC:
        add_routine(l, scan, sm4_callee(l, insn));
        break;
    case DXBC_OP_FCALL:
        add_methods(l, scan, index);
        break;
    default:
        if (sm4_emits_vertex(insn))
            lift_add_write(l, &scan->writes, SM4_EXTRAS, 1U << LIFT_EMITTED);
        if (!dxbc_has_trait(insn, DXBC_TRAIT_DECLARATION))
            add_destinations(l, scan, insn);
    }
}

static void scan_from(struct lifter *l, struct sm4_scan *scan, uint32_t first)
{
    uint32_t outside = scan->writes.open.count;
    bool routine = sm4_ends_routine(&sm4(l)->code.instructions[first]);
    if (routine)
        open_extent(l, scan, first);
    else
        scan_instruction(l, scan, first);

    uint32_t index = first + 1;
    for (; scan->writes.open.count > outside && index < sm4(l)->code.count; index++) {
        const struct dxbc_instruction *insn = &sm4(l)->code.instructions[index];
        if (dxbc_is_run(insn))
            add_run(l, scan, insn);
        else if (sm4_ends_routine(insn))
            break;
        else
            scan_instruction(l, scan, index);
    }
    if (scan->writes.open.count > outside + routine) {
        dxbc_set_place(l->work, &sm4(l)->code.instructions[ARRAY_LAST(scan->writes.open).instruction]);
        LIFT_MALFORMED(l, "the construct is never closed");
    }
    if (routine)
        close_extent(l, scan, index - 1);
}

const struct lift_extent *sm4_extent(struct lifter *l, uint32_t instruction)
{
    struct sm4_scan *scan = sm4(l)->scan;
    if (!scan) {
        scan = sm4(l)->scan = WORK_ZEROED(l->work, struct sm4_scan, 1);
        scan->extents = WORK_ZEROED(l->work, const struct lift_extent *, sm4(l)->code.count);
        lift_begin_scan(l, &scan->writes);
    }
    if (!scan->extents[instruction]) {
        struct work_place place = l->work->place;
        if (sm4_ends_routine(&sm4(l)->code.instructions[instruction]))
            add_routine(l, scan, instruction);
        else
            scan_from(l, scan, instruction);
        l->work->place = place;
    }
    return scan->extents[instruction];
}
