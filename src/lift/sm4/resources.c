/* Constant buffers, samplers, textures and UAVs: their declarations, and the handle that an operand stands for. */
#include "lift/sm4/resources.h"

#include "lift/sm4/operands.h"
#include "lift/sm4/reads.h"

#define MOST_REGISTERS 128U /* of one class, before 5.1 */

static dxl_class class_of(unsigned operand_type)
{
    switch (operand_type) {
    case DXBC_OPERAND_CONSTANT_BUFFER:
        return DXL_CLASS_CBV;
    case DXBC_OPERAND_SAMPLER:
        return DXL_CLASS_SAMPLER;
    default:
        return operand_type == DXBC_OPERAND_UAV ? DXL_CLASS_UAV : DXL_CLASS_SRV;
    }
}

static void set_texel(struct lifter *l, struct ir_resource *resource, unsigned shape, unsigned return_types)
{
    if (shape == DXL_SHAPE_NONE || shape >= DXL_SHAPE_RAW_BUFFER ||
        (resource->reg_class == DXL_CLASS_UAV && (ir_shapes[shape].cube || ir_shapes[shape].multisampled)))
        LIFT_MALFORMED(l, "%c%u cannot have the dimension %u", ir_class_letter(resource->reg_class), resource->reg,
                       shape);
    unsigned type = return_types & 15;
    if (type < DXBC_RETURN_UNORM || type > DXBC_RETURN_UNUSED)
        LIFT_MALFORMED(l, "the return type %u is unknown", type);
    resource->shape = shape;
    resource->normalized = type <= DXBC_RETURN_SNORM;
    resource->is_signed = type == DXBC_RETURN_SNORM;
    /* Doubles and the mixed type of a tbuffer arrive as plain words. */
    resource->kind = resource->normalized || type == DXBC_RETURN_FLOAT ? IR_F32
                     : type == DXBC_RETURN_SINT                        ? IR_I32
                                                                       : IR_U32;
}

static struct ir_resource plain_resource(unsigned operand_type, uint32_t reg)
{
    return (struct ir_resource){
        .id = reg, .reg = reg, .count = 1, .size = 1, .reg_class = class_of(operand_type), .kind = IR_U32};
}

/* `op` is the shape, with DXL_SHAPE_TYPED_BUFFER standing for any that has texels. */
void sm4_declare_binding(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    struct dxbc_range range = dxbc_declared_range(&sm4(l)->code, insn);
    struct ir_resource resource = plain_resource(insn->operands[0].type, range.first);
    if (range.last < range.first)
        LIFT_MALFORMED(l, "the range ends before it starts");
    resource.id = range.id;
    resource.space = range.space;
    resource.count =
        range.last == UINT32_MAX && sm4(l)->code.model == DXBC_MODEL_5_1 ? IR_UNBOUNDED : range.last - range.first + 1;
    resource.shape = op;
    if (op == DXL_SHAPE_TYPED_BUFFER)
        set_texel(l, &resource, dxbc_declared_dimension(insn), dxbc_word(insn, 0));
    else if (op == DXL_SHAPE_STRUCTURED_BUFFER)
        lift_set_stride(l, &resource, dxbc_word(insn, 0));

    if (resource.reg_class == DXL_CLASS_CBV) /* 0 means that the size is unknown */
        resource.size = range.vectors ? min_u32(range.vectors, IR_MOST_CONSTANTS) : IR_MOST_CONSTANTS;
    resource.comparison = resource.reg_class == DXL_CLASS_SAMPLER && dxbc_sampler_mode(insn) == DXBC_SAMPLER_COMPARISON;
    resource.coherent = resource.reg_class == DXL_CLASS_UAV && dxbc_is_globally_coherent(insn);
    resource.ordered = resource.reg_class == DXL_CLASS_UAV && dxbc_is_rasterizer_ordered(insn);
    if (resource.ordered && l->stage != DXL_STAGE_PIXEL)
        LIFT_MALFORMED(l, "only a pixel shader has rasterizer-ordered views");

    if (lift_find_resource(l, resource.reg_class, range.id) != MAP_ABSENT) {
        LIFT_REPAIR(l, "%c%u is declared twice, and the first counts", ir_class_letter(resource.reg_class), range.id);
        return;
    }
    uint32_t index = lift_declare_resource(l, &resource);
    if (resource.count == 1)
        l->handles.items[index] = lift_handle(l, index, IR_NONE, 0);
}

struct ir_resource sm4_implied_resource(struct lifter *l, const struct dxbc_instruction *insn, unsigned type,
                                        uint32_t reg)
{
    struct ir_resource resource = plain_resource(type, reg);
    if (type == DXBC_OPERAND_CONSTANT_BUFFER)
        return resource;
    if (type == DXBC_OPERAND_SAMPLER)
        resource.comparison = sm4_compares(insn);
    else if (!insn || !insn->dimension)
        LIFT_MALFORMED(l, "%c%u is not declared", ir_class_letter(resource.reg_class), reg);
    else if (insn->dimension == DXL_SHAPE_STRUCTURED_BUFFER)
        lift_set_stride(l, &resource, insn->stride);
    else if (insn->dimension == DXL_SHAPE_RAW_BUFFER)
        resource.shape = DXL_SHAPE_RAW_BUFFER;
    else
        set_texel(l, &resource, insn->dimension, insn->return_type);
    return resource;
}

static uint32_t add_undeclared(struct lifter *l, const struct dxbc_instruction *insn,
                               const struct dxbc_operand *operand)
{
    dxl_class reg_class = class_of(operand->type);
    uint32_t id = operand->index[0];
    if (sm4(l)->code.model == DXBC_MODEL_5_1 || id >= MOST_REGISTERS)
        LIFT_MALFORMED(l, "%c%u is not declared", ir_class_letter(reg_class), id);

    struct ir_resource implied = sm4_implied_resource(l, insn, operand->type, id);
    implied.use.open_ended = reg_class == DXL_CLASS_CBV;
    LIFT_REPAIR(l, "%c%u is used but not declared", ir_class_letter(reg_class), id);
    return lift_declare_resource(l, &implied);
}

uint32_t sm4_resource_index(struct lifter *l, const struct dxbc_instruction *insn, const struct dxbc_operand *operand)
{
    if (dxbc_relative(operand, 0))
        LIFT_MALFORMED(l, "the register of this resource cannot be computed");
    uint32_t index = lift_find_resource(l, class_of(operand->type), operand->index[0]);
    return index != MAP_ABSENT ? index : add_undeclared(l, insn, operand);
}

/* The recursion is bounded: indices nest at most DXBC_DEEPEST_INDEX deep. */
static ir_ref handle_in_range(struct lifter *l, const struct dxbc_operand *operand, uint32_t index)
{
    struct ir_resource range = l->interface->resources.items[index];
    if (range.count == 1)
        return lift_handle(l, index, IR_NONE, 0);

    /* The operand's register is absolute. */
    struct dxbc_operand from_first = *operand;
    from_first.index[1] -= range.reg;
    ir_ref element = sm4_index(l, &from_first, 1);
    return lift_element_handle(l, index, element, operand->non_uniform);
}

static inline ir_ref handle_of(struct lifter *l, const struct dxbc_operand *operand, uint32_t index)
{
    return l->handles.items[index] ? l->handles.items[index] : handle_in_range(l, operand, index);
}

/* An instruction may repeat the dimension and the stride of its texture or buffer. */
static bool contradicts(const struct dxbc_instruction *insn, const struct ir_resource *resource)
{
    bool other_stride =
        resource->shape == DXL_SHAPE_STRUCTURED_BUFFER && insn->stride && insn->stride != resource->size * 4;
    return insn->dimension && resource->shape && (insn->dimension != resource->shape || other_stride);
}

struct lift_binding sm4_binding(struct lifter *l, const struct dxbc_instruction *insn,
                                const struct dxbc_operand *operand)
{
    if (operand->type == DXBC_OPERAND_SHARED_MEMORY) {
        bool raw;
        ir_ref handle = sm4_shared_handle(l, operand, &raw);
        return (struct lift_binding){handle, {.shape = raw ? DXL_SHAPE_RAW_BUFFER : DXL_SHAPE_STRUCTURED_BUFFER}};
    }
    uint32_t index = sm4_resource_index(l, insn, operand);
    ir_ref handle = handle_of(l, operand, index);
    const struct ir_resource *resource = &l->interface->resources.items[index];
    if (contradicts(insn, resource))
        LIFT_REPAIR(l, "%c%u is used as another kind of resource than it is declared, and the declaration counts",
                    ir_class_letter(resource->reg_class), resource->id);
    return (struct lift_binding){handle, *resource};
}

/* A negative constant may be added to a relative index. */
static void check_size(struct lifter *l, const struct dxbc_operand *operand, struct ir_resource *buffer, ir_ref index)
{
    uint32_t first = operand->index[operand->index_count - 1];
    bool relative = dxbc_relative(operand, operand->index_count - 1);
    if (first >= buffer->size && (!relative || first < IR_MOST_CONSTANTS)) {
        LIFT_REPAIR(l, "cb%u is read past its declared size", buffer->id);
        buffer->use.open_ended = true;
        if (first < IR_MOST_CONSTANTS)
            buffer->size = first + 1;
    } else if (relative && !buffer->use.open_ended) {
        buffer->use.open_ended = lift_indexes_instances(l, buffer, index);
    }
}

static ir_ref any_constant_register(struct lifter *l, const struct dxbc_operand *operand)
{
    ir_ref index = sm4_index(l, operand, operand->index_count - 1);
    if (sm4_is_chosen(l, operand))
        return sm4_chosen_constant(l, operand, index);
    uint32_t resource = sm4_resource_index(l, NULL, operand);
    ir_ref handle = handle_of(l, operand, resource);
    check_size(l, operand, &l->interface->resources.items[resource], index);
    return lift_load_constant(l, resource, handle, index);
}

ir_ref sm4_constant_register(struct lifter *l, const struct dxbc_operand *operand)
{
    ir_ref plain = operand->relative
                       ? IR_NONE
                       : sm4_plain_constant(l, operand->index[0], operand->index[operand->index_count - 1]);
    return plain ? plain : any_constant_register(l, operand);
}
