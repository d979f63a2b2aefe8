/* The tables and queries of the IR. */
#include "ir/ir.h"

#define LANES(op, kind) ((kind) == IR_F64 ? 2 : (op) == IR_DOT || ((op) >= IR_DNEG && (op) <= IR_UTOD))

const struct ir_op_info ir_ops[IR_OP_COUNT] = {
#define X(name, text, kind, operands, traits, ...) \
    {operands, sizeof(operands) - 1, IR_##kind, traits, LANES(IR_##name, IR_##kind), text},
    IR_OPS(X)
#undef X
};

const struct ir_shape ir_shapes[DXL_SHAPE_STRUCTURED_BUFFER + 1] = {
    [DXL_SHAPE_TYPED_BUFFER] = {1, 1, 1, .buffer = true},
    [DXL_SHAPE_1D] = {1, 1, 1, .arrayed = false},
    [DXL_SHAPE_2D] = {2, 2, 2, .arrayed = false},
    [DXL_SHAPE_2D_MS] = {2, 2, 2, .multisampled = true},
    [DXL_SHAPE_3D] = {3, 3, 3, .arrayed = false},
    [DXL_SHAPE_CUBE] = {3, 3, 2, .cube = true},
    [DXL_SHAPE_1D_ARRAY] = {1, 2, 2, .arrayed = true},
    [DXL_SHAPE_2D_ARRAY] = {2, 3, 3, .arrayed = true},
    [DXL_SHAPE_2D_MS_ARRAY] = {2, 3, 3, .arrayed = true, .multisampled = true},
    [DXL_SHAPE_CUBE_ARRAY] = {3, 4, 3, .arrayed = true, .cube = true},
    [DXL_SHAPE_RAW_BUFFER] = {1, 1, 1, .buffer = true},
    [DXL_SHAPE_STRUCTURED_BUFFER] = {1, 1, 1, .buffer = true},
};

void ir_require(struct work *work, struct ir_interface *interface, const char *name)
{
    for (uint32_t i = 0; i < interface->features.count; i++) {
        if (!strcmp(interface->features.items[i], name))
            return;
    }
    *ARRAY_PUSH(work, interface->features) = name;
}

const char *ir_stage_prefix(dxl_stage stage)
{
    static const char prefixes[][3] = {"ps", "vs", "gs", "hs", "ds", "cs"};
    return prefixes[stage];
}

enum ir_kind ir_operand_kind(const struct ir_program *program, const struct ir_insn *insn, unsigned operand)
{
    switch (ir_ops[insn->op].operands[operand] | ('a' - 'A')) {
    case 'f':
        return IR_F32;
    case 'i':
        return IR_I32;
    case 'u':
        return IR_U32;
    case 'b':
        return IR_BOOL;
    case 'd':
        return IR_F64;
    case 'h':
        return IR_HANDLE;
    case 'm':
        if (insn->op == IR_OUTPUT)
            return program->interface.varyings.items[insn->imm].kind;
        return insn->op == IR_RESIDENT ? ir_insn_of(program, insn->arg[0])->kind
                                       : ir_memory_kind(program, insn->arg[0]);
    case 'n':
        if (insn->kind == IR_BOOL)
            return ir_insn_of(program, insn->arg[ir_is_constant(program, insn->arg[0])])->kind == IR_I32 ? IR_I32
                                                                                                         : IR_U32;
        return insn->kind;
    default:
        return insn->kind;
    }
}

bool ir_reads_written_memory(const struct ir_program *program, const struct ir_insn *insn)
{
    if (insn->op != IR_LOAD && insn->op != IR_FETCH)
        return ir_ops[insn->op].traits & IR_READS;
    const struct ir_resource *resource = ir_resource_of(program, insn->arg[0]);
    if (resource)
        return resource->reg_class == DXL_CLASS_UAV;
    return ir_array_of(program, insn->arg[0])->storage != IR_STORAGE_TABLE;
}

#define OWN_COPY(work, array)                                                              \
    ((array).items = work_copy(work, (array).items, (array).count, sizeof *(array).items), \
     (array).capacity = (array).count)

void ir_copy_declarations(struct work *work, struct ir_program *to, const struct ir_program *from)
{
    to->interface = from->interface;
    to->arrays = from->arrays;
    OWN_COPY(work, to->interface.varyings);
    OWN_COPY(work, to->interface.resources);
    OWN_COPY(work, to->interface.overrides);
    OWN_COPY(work, to->interface.features);
    OWN_COPY(work, to->arrays);
}

struct ir_program *ir_copy(struct work *work, const struct ir_program *program)
{
    struct ir_program *copy = work_copy(work, program, 1, sizeof *program);
    OWN_COPY(work, copy->insns);
    OWN_COPY(work, copy->blocks);
    OWN_COPY(work, copy->edges);
    OWN_COPY(work, copy->phi_sources);
    ir_copy_declarations(work, copy, program);
    return copy;
}
