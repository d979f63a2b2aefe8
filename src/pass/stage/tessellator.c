/* The two programs that stand in for the tessellator, and the plan of the whole of tessellation.
 *
 * Patches must come out in order, so the first program sums up what they make, and the second fills it in. */
#include "pass/stage/pattern.h"
#include "pass/stage/tessellation.h"

#define MEASURING_THREADS 128U

/* Sums stop here: two of them add up without wrapping, and no buffer holds as many. */
#define MOST_COUNT 0x7fffffffU

static struct pattern read_pattern(struct code *c, const struct ir_interface *hull, const struct stage_list *patches,
                                   ir_ref patch)
{
    ir_ref record = stage_vertex(c->b, patches, patch);
    ir_ref outer = stage_load(c->b, STAGE_PATCHES, ir_with(c->b, IR_IADD, record, STAGE_PATCH_OUTER), 4);
    ir_ref inner = stage_load(c->b, STAGE_PATCHES, ir_with(c->b, IR_IADD, record, STAGE_PATCH_INNER), 2);
    return pattern_of(c, hull, outer, inner);
}

/* The address of a patch's first point and first primitive. */
static ir_ref firsts_of(struct code *c, ir_ref patch)
{
    return ir_with(c->b, IR_IADD, ir_with(c->b, IR_IMUL, patch, STAGE_FIRSTS_WORDS), STAGE_TESSELLATOR_FIRSTS);
}

/* ---- Measuring. Counts have two lanes: points and primitives ---- */

static ir_ref add_counts(struct code *c, ir_ref x, ir_ref y)
{
    return ir_with(c->b, IR_UMIN, ir_binary(c->b, IR_IADD, x, y), MOST_COUNT);
}

/* Sums a run of patches, and leaves with each the sum before it. */
static ir_ref measure_run(struct code *c, const struct ir_interface *hull, const struct stage_list *patches,
                          ir_ref first, ir_ref count)
{
    ir_ref *sum = code_variable(c, ir_constant(c->b, 0, 2));
    ir_ref patch = ir_binary(c->b, IR_IADD, first, code_for(c, count));
    stage_store(c->b, STAGE_TESSELLATOR, firsts_of(c, patch), *sum, IR_NONE);
    struct pattern pattern = read_pattern(c, hull, patches, patch);
    *sum =
        add_counts(c, *sum, CODE_U(c, "vec(pattern.points, pattern.primitives)", pattern.points, pattern.primitives));
    code_end(c);
    return *sum;
}

static ir_ref sum_of_earlier_threads(struct code *c, ir_ref thread, ir_ref own)
{
    *ARRAY_PUSH(c->b->work, c->b->program->arrays) =
        (struct ir_array){.length = MEASURING_THREADS, .stride = 2, .storage = IR_STORAGE_SHARED, .kind = IR_U32};
    ir_ref sums = code_array(c, 0), word = code_word(c, 0);
    code_store(c, sums, thread, word, own);
    ir_append(c->b, &(struct ir_insn){.op = IR_BARRIER, .imm = IR_BARRIER_WAIT | IR_BARRIER_SHARED});
    ir_ref *sum = code_variable(c, ir_constant(c->b, 0, 2));
    ir_ref other = code_load(c, sums, code_for(c, thread), word, 2);
    *sum = add_counts(c, *sum, other);
    code_end(c);
    return *sum;
}

static void write_headers(struct code *c, const struct stage_list *patches, const struct stage_supply *supply,
                          ir_ref total)
{
    ir_ref capacity = stage_constant(c->b, STAGE_DRAW, STAGE_DRAW_CAPACITY);
    ir_ref size = stage_size(c->b, STAGE_TESSELLATOR);
    ir_ref start = firsts_of(c, patches->primitives);
    ir_ref needed = CODE_U(c, "umax(total.x, total.y)", total);
    ir_ref overflow = CODE_U(
        c, "needed > capacity || start > size || total.x > (size - start) / #STAGE_POINT_WORDS ? 1 : patches->overflow",
        needed, capacity, start, size, total, STAGE_POINT_WORDS, patches->overflow);
    struct stage_list list = {.buffer = supply->buffer,
                              .corners = supply->corners,
                              .primitives = ir_slice(total, 1, 1),
                              .vertices = ir_slice(total, 0, 1),
                              .vertex_words = code_word(c, supply->vertex_words),
                              .overflow = overflow,
                              .needed = needed};
    list = stage_write_list(c->b, list, IR_NONE);

    uint32_t size_of_group = STAGE_GROUP_SIZE, row = STAGE_GROUPS_PER_ROW;
    ir_ref groups = CODE_U(c, "(list.vertices + #size_of_group - 1) / #size_of_group", list.vertices, size_of_group);
    ir_ref header = CODE_U(c, "vec(umin(groups, #row), (groups + #row - 1) / #row, 1, start)", groups, row, start);
    stage_store(c->b, STAGE_TESSELLATOR, code_word(c, 0), header, IR_NONE);
}

static struct ir_program *measure(struct work *work, const struct ir_interface *hull, const struct stage_supply *supply)
{
    struct code *c = stage_code(work, MEASURING_THREADS);
    struct stage_list patches = stage_read_list(c->b, STAGE_PATCHES, 0);
    ir_ref thread = stage_thread_in_group(c->b);
    ir_ref share = CODE_U(c, "patches.primitives / #MEASURING_THREADS + 1", patches.primitives, MEASURING_THREADS);
    ir_ref first = CODE_U(c, "umin(thread * share, patches.primitives)", thread, share, patches.primitives);
    ir_ref count = CODE_U(c, "umin(share, patches.primitives - first)", share, patches.primitives, first);
    ir_ref own = measure_run(c, hull, &patches, first, count);
    ir_ref earlier = sum_of_earlier_threads(c, thread, own);

    ir_ref address = firsts_of(c, ir_binary(c->b, IR_IADD, first, code_for(c, count)));
    ir_ref firsts = add_counts(c, earlier, stage_load(c->b, STAGE_TESSELLATOR, address, 2));
    stage_store(c->b, STAGE_TESSELLATOR, address, firsts, IR_NONE);
    code_end(c);

    code_if(c, ir_with(c->b, IR_IEQ, thread, MEASURING_THREADS - 1));
    write_headers(c, &patches, supply, add_counts(c, earlier, own));
    code_end(c);
    return code_finish(c);
}

/* ---- Tessellating ---- */

/* A loop over this thread's share of the numbers below `count`. */
static ir_ref for_share_of(struct code *c, ir_ref count)
{
    uint32_t threads = STAGE_GROUP_SIZE;
    ir_ref thread = stage_thread_in_group(c->b);
    ir_ref round = code_for(c, CODE_U(c, "(count + #threads - 1 - thread) / #threads", count, threads, thread));
    return CODE_U(c, "round * #threads + thread", round, threads, thread);
}

static void write_points(const struct pattern *pattern, ir_ref patch, ir_ref firsts)
{
    struct code *c = pattern->c;
    ir_ref start = stage_load(c->b, STAGE_TESSELLATOR, code_word(c, STAGE_TESSELLATOR_POINT_START), 1);
    ir_ref number = for_share_of(c, pattern->points);
    ir_ref uv = pattern_point(pattern, number);
    ir_ref address =
        CODE_U(c, "start + (firsts.x + number) * #STAGE_POINT_WORDS", start, firsts, number, STAGE_POINT_WORDS);
    stage_store(c->b, STAGE_TESSELLATOR, address, CODE_U(c, "vec(patch, uv)", patch, uv), IR_NONE);
    code_end(c);
}

static void write_primitives(const struct pattern *pattern, const struct stage_list *list, ir_ref id, ir_ref firsts)
{
    struct code *c = pattern->c;
    ir_ref number = for_share_of(c, pattern->primitives);
    ir_ref corners = pattern_primitive(pattern, number);
    ir_ref address = stage_primitive(c->b, list, CODE_U(c, "firsts.y + number", firsts, number));
    stage_store(c->b, list->buffer, address, CODE_U(c, "vec(firsts.x + corners, id)", firsts, corners, id), IR_NONE);
    code_end(c);
}

static struct ir_program *tessellate(struct work *work, const struct ir_interface *hull)
{
    struct code *c = stage_code(work, STAGE_GROUP_SIZE);
    struct stage_list patches = stage_read_list(c->b, STAGE_PATCHES, 0);
    struct stage_list list = stage_read_list(c->b, STAGE_TESSELLATED, pattern_corners(hull));
    ir_ref patch = stage_group(c->b);
    code_return(
        c, CODE_U(c, "patch >= patches.primitives || list.overflow != 0", patch, patches.primitives, list.overflow));

    struct pattern pattern = read_pattern(c, hull, &patches, patch);
    ir_ref firsts = stage_load(c->b, STAGE_TESSELLATOR, firsts_of(c, patch), 2);
    ir_ref id = stage_primitive_id(c->b, &patches, stage_primitive(c->b, &patches, patch));
    write_points(&pattern, patch, firsts);
    write_primitives(&pattern, &list, id, firsts);
    return code_finish(c);
}

/* ---- The plan ---- */

static void plan_buffers(struct work *work, struct stage_plan *plan, const struct ir_interface *hull,
                         const struct stage_supply *tessellated)
{
    struct stage_amount patches = plan->list.primitives;
    stage_plan_list(work, plan, &(struct stage_supply){STAGE_PATCHES, 0, stage_patch_words(hull), patches, patches});
    struct stage_amount points = {.constant = STAGE_TESSELLATOR_FIRSTS, .capacity = STAGE_POINT_WORDS};
    *ARRAY_PUSH(work, plan->buffers) =
        (struct stage_allocation){STAGE_TESSELLATOR, stage_sum(stage_scaled(patches, STAGE_FIRSTS_WORDS), points)};
    stage_plan_list(work, plan, tessellated);
}

static void add_dispatch(struct work *work, struct stage_plan *plan, struct stage_dispatch dispatch)
{
    *ARRAY_PUSH(work, plan->dispatches) = dispatch;
}

void stage_plan_tessellation(struct work *work, struct stage_plan *plan, const struct ir_program *hull,
                             const struct ir_program *domain)
{
    const struct ir_interface *state = &hull->interface;
    if (state->tessellator_output != IR_TESS_POINT &&
        (state->tessellator_output == IR_TESS_LINE) != (state->domain == IR_DOMAIN_ISOLINE))
        work_fail(work, DXL_ERROR_MALFORMED, "the hull shader asks for primitives that its domain does not have");

    struct stage_amount patches = plan->list.primitives, capacity = {.capacity = 1};
    struct stage_supply tessellated = {STAGE_TESSELLATED, pattern_corners(state),
                                       stage_record_words(&domain->interface, true, 0, false), capacity, capacity};
    plan_buffers(work, plan, state, &tessellated);

    /* One thread more, since a draw without patches needs its header too. */
    struct stage_amount points =
        stage_sum(stage_scaled(patches, state->output_vertices), (struct stage_amount){.constant = 1});
    add_dispatch(work, plan,
                 (struct stage_dispatch){.name = "hull", .program = stage_hull(work, hull), .threads = points});
    add_dispatch(work, plan,
                 (struct stage_dispatch){.name = "measure",
                                         .program = measure(work, state, &tessellated),
                                         .threads = {.constant = MEASURING_THREADS}});
    add_dispatch(work, plan,
                 (struct stage_dispatch){.name = "tessellate",
                                         .program = tessellate(work, state),
                                         .threads = stage_scaled(patches, STAGE_GROUP_SIZE)});
    add_dispatch(work, plan,
                 (struct stage_dispatch){
                     .name = "domain", .program = stage_domain(work, domain), .indirect = STAGE_TESSELLATOR});
    plan->list = tessellated;
}
