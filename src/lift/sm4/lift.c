/* The walk over the instructions, and the table that says how each is lifted. */
#include "lift/budget.h"
#include "lift/sm4/flow.h"
#include "lift/sm4/operands.h"
#include "lift/sm4/reads.h"
#include "lift/sm4/rules.h"
#include "lift/sm4/varyings.h"

static void dropped(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    (void)op;
    if (insn->opcode != DXBC_OP_CUSTOMDATA || dxbc_custom_class(insn) == DXBC_CUSTOM_MESSAGE)
        work_note(l->work, DXL_NOTE_APPROXIMATION, "%s only concerns the debug layer, and is dropped",
                  insn->opcode == DXBC_OP_CUSTOMDATA ? "a message" : dxbc_opcodes[insn->opcode].name);
}

#define ANY 0x3f
#define PIXEL LIFT_STAGE(PIXEL)
#define GEOMETRY LIFT_STAGE(GEOMETRY)

/* Opcode, rule, its argument, stages. Declarations, which have been read before, and nop have no row. The
 * arithmetic needs nothing before the walk reaches it, so it is left in runs. */
/* clang-format off */
#define ARITHMETIC(X) \
    X(MOV,         move,         0,             ANY)    X(MOVC,        select,       0,             ANY) \
    X(SWAPC,       swap,         0,             ANY)    X(ADD,         one_op,       IR_FADD,       ANY) \
    X(MUL,         one_op,       IR_FMUL,       ANY)    X(MAD,         one_op,       IR_FMAD,       ANY) \
    X(DIV,         one_op,       IR_FDIV,       ANY)    X(RCP,         reciprocal,   IR_FDIV,       ANY) \
    X(DP2,         one_op,       SM4_DOT(2),    ANY)    X(DP3,         one_op,       SM4_DOT(3),    ANY) \
    X(DP4,         one_op,       SM4_DOT(4),    ANY)    X(FRC,         one_op,       IR_FRACT,      ANY) \
    X(MIN,         one_op,       IR_FMIN,       ANY)    X(MAX,         one_op,       IR_FMAX,       ANY) \
    X(SQRT,        one_op,       IR_SQRT,       ANY)    X(RSQ,         one_op,       IR_RSQ,        ANY) \
    X(EXP,         one_op,       IR_EXP2,       ANY)    X(LOG,         one_op,       IR_LOG2,       ANY) \
    X(ROUND_NE,    one_op,       IR_ROUND,      ANY)    X(ROUND_NI,    one_op,       IR_FLOOR,      ANY) \
    X(ROUND_PI,    one_op,       IR_CEIL,       ANY)    X(ROUND_Z,     one_op,       IR_TRUNC,      ANY) \
    X(SINCOS,      two_results,  IR_SIN,        ANY) \
    \
    X(EQ,          one_op,       IR_FEQ,        ANY)    X(NE,          one_op,       IR_FNE,        ANY) \
    X(LT,          one_op,       IR_FLT,        ANY)    X(GE,          one_op,       IR_FGE,        ANY) \
    X(IEQ,         one_op,       IR_IEQ,        ANY)    X(INE,         one_op,       IR_INE,        ANY) \
    X(ILT,         one_op,       IR_ILT,        ANY)    X(IGE,         one_op,       IR_IGE,        ANY) \
    X(ULT,         one_op,       IR_ULT,        ANY)    X(UGE,         one_op,       IR_UGE,        ANY) \
    \
    X(IADD,        one_op,       IR_IADD,       ANY)    X(INEG,        one_op,       IR_INEG,       ANY) \
    X(IMAD,        multiply_add, IR_IMUL,       ANY)    X(UMAD,        multiply_add, IR_IMUL,       ANY) \
    X(IMUL,        two_results,  IR_IMUL_HI,    ANY)    X(UMUL,        two_results,  IR_UMUL_HI,    ANY) \
    X(UADDC,       two_results,  IR_IADD,       ANY)    X(USUBB,       two_results,  IR_ISUB,       ANY) \
    X(UDIV,        two_results,  IR_UDIV,       ANY)    X(MSAD,        msad,         IR_IADD,       ANY) \
    X(IMIN,        extreme,      IR_IMIN,       ANY)    X(IMAX,        extreme,      IR_IMAX,       ANY) \
    X(UMIN,        one_op,       IR_UMIN,       ANY)    X(UMAX,        one_op,       IR_UMAX,       ANY) \
    X(AND,         logic,        IR_AND,        ANY)    X(OR,          logic,        IR_OR,         ANY) \
    X(XOR,         logic,        IR_XOR,        ANY)    X(NOT,         logic,        IR_NOT,        ANY) \
    X(ISHL,        shift,        IR_SHL,        ANY)    X(ISHR,        shift,        IR_ISHR,       ANY) \
    X(USHR,        shift,        IR_USHR,       ANY)    X(BFI,         bit_field,    IR_BFI,        ANY) \
    X(UBFE,        bit_field,    IR_UBFE,       ANY)    X(IBFE,        bit_field,    IR_IBFE,       ANY) \
    X(BFREV,       one_op,       IR_BIT_REVERSE, ANY)   X(COUNTBITS,   one_op,       IR_BIT_COUNT,  ANY) \
    X(FIRSTBIT_LO, one_op,       IR_FIND_LSB,   ANY)    X(FIRSTBIT_HI, first_bit,    IR_UFIND_MSB,  ANY) \
    X(FIRSTBIT_SHI, first_bit,   IR_IFIND_MSB,  ANY) \
    \
    X(ITOF,        one_op,       IR_ITOF,       ANY)    X(UTOF,        one_op,       IR_UTOF,       ANY) \
    X(FTOI,        one_op,       IR_FTOI,       ANY)    X(FTOU,        one_op,       IR_FTOU,       ANY) \
    X(F32TOF16,    one_op,       IR_F32TOF16,   ANY)    X(F16TOF32,    one_op,       IR_F16TOF32,   ANY) \
    \
    X(DMOV,        double,       IR_NOP,        ANY)    X(DMOVC,       double,       IR_SELECT,     ANY) \
    X(DADD,        double,       IR_FADD,       ANY)    X(DMUL,        double,       IR_FMUL,       ANY) \
    X(DDIV,        double,       IR_FDIV,       ANY)    X(DRCP,        double,       IR_FDIV,       ANY) \
    X(DMIN,        double,       IR_FMIN,       ANY)    X(DMAX,        double,       IR_FMAX,       ANY) \
    X(DEQ,         double,       IR_FEQ,        ANY)    X(DNE,         double,       IR_FNE,        ANY) \
    X(DLT,         double,       IR_FLT,        ANY)    X(DGE,         double,       IR_FGE,        ANY) \
    X(DTOF,        double,       IR_FCONVERT,   ANY)    X(FTOD,        double,       IR_FCONVERT,   ANY) \
    X(DTOI,        double,       IR_FTOI,       ANY)    X(ITOD,        double,       IR_ITOF,       ANY) \
    X(DTOU,        double,       IR_FTOU,       ANY)    X(UTOD,        double,       IR_UTOF,       ANY) \
    X(DFMA,        double,       IR_FMAD,       ANY)

#define OTHERS(X) \
    X(IF,          if,           0,             ANY)    X(ELSE,        else,         0,             ANY) \
    X(ENDIF,       end,          LIFT_IF,       ANY)    X(LOOP,        loop,         0,             ANY) \
    X(ENDLOOP,     end,          LIFT_LOOP,     ANY)    X(SWITCH,      switch,       0,             ANY) \
    X(CASE,        case,         0,             ANY)    X(DEFAULT,     case,         0,             ANY) \
    X(ENDSWITCH,   end,          LIFT_SWITCH,   ANY)    X(FCALL,       fcall,        0,             ANY) \
    X(BREAK,       break,        0,             ANY)    X(BREAKC,      break,        0,             ANY) \
    X(CONTINUE,    continue,     0,             ANY)    X(CONTINUEC,   continue,     0,             ANY) \
    X(CALL,        call,         0,             ANY)    X(CALLC,       call,         0,             ANY) \
    X(RET,         return,       0,             ANY)    X(RETC,        return,       0,             ANY) \
    \
    X(DISCARD,                   discard,       IR_DISCARD,                 PIXEL) \
    X(DERIV_RTX,                 derivative,    IR_DDX_COARSE,              PIXEL) \
    X(DERIV_RTY,                 derivative,    IR_DDY_COARSE,              PIXEL) \
    X(DERIV_RTX_COARSE,          derivative,    IR_DDX_COARSE,              PIXEL) \
    X(DERIV_RTY_COARSE,          derivative,    IR_DDY_COARSE,              PIXEL) \
    X(DERIV_RTX_FINE,            derivative,    IR_DDX_FINE,                PIXEL) \
    X(DERIV_RTY_FINE,            derivative,    IR_DDY_FINE,                PIXEL) \
    X(EVAL_CENTROID,             evaluate,      IR_AT_CENTROID,             PIXEL) \
    X(EVAL_SAMPLE_INDEX,         evaluate,      IR_AT_SAMPLE,               PIXEL) \
    X(EVAL_SNAPPED,              evaluate,      IR_AT_OFFSET,               PIXEL) \
    X(EMIT,                      emit,          1,                          GEOMETRY) \
    X(EMIT_STREAM,               emit,          1,                          GEOMETRY) \
    X(CUT,                       emit,          2,                          GEOMETRY) \
    X(CUT_STREAM,                emit,          2,                          GEOMETRY) \
    X(EMITTHENCUT,               emit,          3,                          GEOMETRY) \
    X(EMITTHENCUT_STREAM,        emit,          3,                          GEOMETRY) \
    \
    X(LD_RAW,                    resource_read, SM4_READ_RAW,              ANY) \
    X(LD_RAW_S,                  resource_read, SM4_READ_RAW,              ANY) \
    X(LD_STRUCTURED,             resource_read, SM4_READ_STRUCTURED,       ANY) \
    X(LD_STRUCTURED_S,           resource_read, SM4_READ_STRUCTURED,       ANY) \
    X(LD,                        resource_read, SM4_READ_TEXEL,            ANY) \
    X(LD_S,                      resource_read, SM4_READ_TEXEL,            ANY) \
    X(LD_MS,                     resource_read, SM4_READ_TEXEL,            ANY) \
    X(LD_MS_S,                   resource_read, SM4_READ_TEXEL,            ANY) \
    X(LD_UAV_TYPED,              resource_read, SM4_READ_TEXEL,            ANY) \
    X(LD_UAV_TYPED_S,            resource_read, SM4_READ_TEXEL,            ANY) \
    X(SAMPLE,                    resource_read, SM4_READ_SAMPLE,           PIXEL) \
    X(SAMPLE_CL_S,               resource_read, SM4_READ_SAMPLE,           PIXEL) \
    X(SAMPLE_B,                  resource_read, SM4_READ_SAMPLE,           PIXEL) \
    X(SAMPLE_B_CL_S,             resource_read, SM4_READ_SAMPLE,           PIXEL) \
    X(SAMPLE_C,                  resource_read, SM4_READ_SAMPLE,           PIXEL) \
    X(SAMPLE_C_CL_S,             resource_read, SM4_READ_SAMPLE,           PIXEL) \
    X(SAMPLE_C_LZ,               resource_read, SM4_READ_SAMPLE,           ANY) \
    X(SAMPLE_C_LZ_S,             resource_read, SM4_READ_SAMPLE,           ANY) \
    X(SAMPLE_L,                  resource_read, SM4_READ_SAMPLE,           ANY) \
    X(SAMPLE_L_S,                resource_read, SM4_READ_SAMPLE,           ANY) \
    X(SAMPLE_D,                  resource_read, SM4_READ_SAMPLE,           ANY) \
    X(SAMPLE_D_CL_S,             resource_read, SM4_READ_SAMPLE,           ANY) \
    X(GATHER4,                   resource_read, SM4_READ_GATHER,           ANY) \
    X(GATHER4_S,                 resource_read, SM4_READ_GATHER,           ANY) \
    X(GATHER4_C,                 resource_read, SM4_READ_GATHER,           ANY) \
    X(GATHER4_C_S,               resource_read, SM4_READ_GATHER,           ANY) \
    X(GATHER4_PO,                resource_read, SM4_READ_GATHER_AT,        ANY) \
    X(GATHER4_PO_S,              resource_read, SM4_READ_GATHER_AT,        ANY) \
    X(GATHER4_PO_C,              resource_read, SM4_READ_GATHER_AT,        ANY) \
    X(GATHER4_PO_C_S,            resource_read, SM4_READ_GATHER_AT,        ANY) \
    X(LOD,                       resource_read, SM4_READ_LOD,              PIXEL) \
    X(RESINFO,                   resource_read, SM4_READ_SIZE,             ANY) \
    X(BUFINFO,                   resource_read, SM4_READ_LENGTH,           ANY) \
    X(SAMPLEINFO,                resource_read, SM4_READ_SAMPLE_COUNT,     ANY) \
    X(SAMPLEPOS,                 resource_read, SM4_READ_SAMPLE_POSITION,  ANY) \
    X(CHECK_ACCESS_FULLY_MAPPED, mapped,        0,                          ANY) \
    \
    X(STORE_RAW,                 store,         0,                          ANY) \
    X(STORE_STRUCTURED,          store,         1,                          ANY) \
    X(STORE_UAV_TYPED,           store_typed,   IR_WRITE,                   ANY) \
    X(ATOMIC_IADD,               atomic,        IR_ATOMIC_ADD,              ANY) \
    X(ATOMIC_AND,                atomic,        IR_ATOMIC_AND,              ANY) \
    X(ATOMIC_OR,                 atomic,        IR_ATOMIC_OR,               ANY) \
    X(ATOMIC_XOR,                atomic,        IR_ATOMIC_XOR,              ANY) \
    X(ATOMIC_IMIN,               atomic,        IR_ATOMIC_IMIN,             ANY) \
    X(ATOMIC_IMAX,               atomic,        IR_ATOMIC_IMAX,             ANY) \
    X(ATOMIC_UMIN,               atomic,        IR_ATOMIC_UMIN,             ANY) \
    X(ATOMIC_UMAX,               atomic,        IR_ATOMIC_UMAX,             ANY) \
    X(ATOMIC_CMP_STORE,          atomic,        IR_ATOMIC_COMPARE_EXCHANGE, ANY) \
    X(IMM_ATOMIC_IADD,           atomic,        IR_ATOMIC_ADD,              ANY) \
    X(IMM_ATOMIC_AND,            atomic,        IR_ATOMIC_AND,              ANY) \
    X(IMM_ATOMIC_OR,             atomic,        IR_ATOMIC_OR,               ANY) \
    X(IMM_ATOMIC_XOR,            atomic,        IR_ATOMIC_XOR,              ANY) \
    X(IMM_ATOMIC_IMIN,           atomic,        IR_ATOMIC_IMIN,             ANY) \
    X(IMM_ATOMIC_IMAX,           atomic,        IR_ATOMIC_IMAX,             ANY) \
    X(IMM_ATOMIC_UMIN,           atomic,        IR_ATOMIC_UMIN,             ANY) \
    X(IMM_ATOMIC_UMAX,           atomic,        IR_ATOMIC_UMAX,             ANY) \
    X(IMM_ATOMIC_EXCH,           atomic,        IR_ATOMIC_EXCHANGE,         ANY) \
    X(IMM_ATOMIC_CMP_EXCH,       atomic,        IR_ATOMIC_COMPARE_EXCHANGE, ANY) \
    X(IMM_ATOMIC_ALLOC,          counter,       IR_IADD,                    ANY) \
    X(IMM_ATOMIC_CONSUME,        counter,       IR_ISUB,                    ANY) \
    X(SYNC,                      sync,          IR_BARRIER,                 ANY)
/* clang-format on */

static const struct sm4_row rules[DXBC_OP_COUNT] = {
#define X(opcode, rule, op, stages) [DXBC_OP_##opcode] = {sm4_##rule, op, stages},
    ARITHMETIC(X) OTHERS(X)
#undef X
        [DXBC_OP_CUSTOMDATA] = {dropped, 0, ANY},
    [DXBC_OP_ABORT] = {dropped, 0, ANY},
    [DXBC_OP_DEBUG_BREAK] = {dropped, 0, ANY},
};

static const bool in_runs[256] = {
#define X(opcode, ...) [DXBC_OP_##opcode] = true,
    ARITHMETIC(X)
#undef X
};

/* An instruction with one destination and no component in it does nothing, unless it is a write to memory. */
static bool does_nothing(const struct dxbc_instruction *insn)
{
    return insn->destination_count == 1 && !insn->operands[0].mask && rules[insn->opcode].rule != sm4_atomic;
}

/* Passes over an instruction that nothing reaches, unless it divides or ends an open construct. */
static bool skip_dead(struct lifter *l, const struct dxbc_instruction *insn)
{
    sm4_rule *rule = rules[insn->opcode].rule;
    if (rule == sm4_if || rule == sm4_loop || rule == sm4_switch)
        sm4(l)->next = sm4_extent(l, sm4(l)->next - 1)->end + 1;
    return rule != sm4_else && rule != sm4_case && rule != sm4_end;
}

static bool at_top_of_routine(const struct lifter *l)
{
    return !l->flow || !l->flow->frames.count || ARRAY_LAST(l->flow->frames).kind == LIFT_CALL;
}

static bool at_end_of_routine(const struct lifter *l)
{
    return sm4(l)->next == sm4(l)->code.count || sm4_ends_routine(&sm4(l)->code.instructions[sm4(l)->next]);
}

static inline void lift_instruction(struct lifter *l, const struct dxbc_instruction *insn)
{
    if (does_nothing(insn))
        return;
    l->b.rounding = sm4_rounding(l, insn);
    sm4_apply(l, insn, &rules[insn->opcode]);
}

static void lift_run(struct lifter *l, const struct dxbc_instruction *run)
{
    const uint8_t *at = run->words, *end = dxbc_run_end(run);
    l->work->place = (struct work_place){.offset = run->offset};
    sm4(l)->runs++;
    while ((at = sm4_lift_plain(l, rules, at, end)) < end) {
        struct dxbc_decoded decoded;
        at = dxbc_decode(l->work, &sm4(l)->code, at, &decoded);
        lift_count_step(l);
        lift_instruction(l, &decoded.instruction);
    }
}

/* The recursion is at most CEILING_CALL_DEPTH deep. */
void sm4_routine(struct lifter *l, uint32_t first)
{
    for (sm4(l)->next = first; sm4(l)->next < sm4(l)->code.count;) {
        const struct dxbc_instruction *insn = &sm4(l)->code.instructions[sm4(l)->next];
        const struct sm4_row *row = &rules[insn->opcode];
        if (!row->rule && sm4_ends_routine(insn))
            break;
        sm4(l)->next++;
        if (dxbc_is_run(insn) && l->reachable) {
            lift_run(l, insn);
            continue;
        }
        lift_count_step(l);
        if (insn->opcode == DXBC_OP_RET && at_top_of_routine(l)) {
            dxbc_set_place(l->work, insn);
            if (!at_end_of_routine(l) && rules[insn[1].opcode].rule != dropped)
                LIFT_REPAIR(l, "the code after the final ret is ignored");
            return;
        }
        if (row->rule && (l->reachable || !skip_dead(l, insn)))
            lift_instruction(l, insn);
    }
    if (l->reachable)
        LIFT_REPAIR(l, "the code does not end in ret");
}

struct ir_program *sm4_lift(struct work *work, const struct dxbc_container *container)
{
    struct sm4_lifter state = {.container = container};
    struct lifter *l = &state.shared;
    dxbc_program_skim(work, container, in_runs, &state.code);
    lift_begin(l, work, state.code.stage, state.code.total);
    l->interface->major = state.code.model >> 4;
    l->interface->minor = state.code.model & 15;
    memcpy(l->interface->hash, container->data + DXBC_HEADER_CHECKSUM, sizeof l->interface->hash);

    sm4_signatures(l);
    sm4_declarations(l);
    lift_complete_varyings(l);
    sm4_stage(l);
    if (state.runs < state.code.runs) { /* damage is refused in dead code too */
        work_leave_place(work);
        dxbc_program_read(work, container, &(struct dxbc_program){0});
    }
    return lift_finish(l);
}
