/* Arithmetic that is lifted straight from its tokens must fare as it does when it is decoded first, which it is after a
 * label. Each bit of each operand is flipped in turn. */
#include "../support/shaders.h"

#include "dxbc/program.h"
#include "ir/text.h"
#include "lift/front_end.h"

#define BODY                                                 \
    "mov r0, v0.yzwx\nlt r1.xz, r0, l(1.0, 2.0, 3.0, 4.0)\n" \
    "mad_sat r1.yw, -|r0.zyxw|, CONSTANT.wzyx, r1.xxzz\n"    \
    "dp3 r2.y, r1, -CONSTANT\niadd r2.x, r1.y, l(7)\n"       \
    "mov_sat o0.xy, -r2.yxxx\nadd o0.zw, r2.xxxy, v0.w\nmov o1.x, r1.x\n"
#define INSTRUCTIONS 8

static const struct model {
    const char *head, *constant;
} models[] = {
    {"ps_5_0\ndcl_constantbuffer cb0[4], immediateIndexed\n", "cb0[2]"},
    {"ps_5_1\ndcl_constantbuffer CB0[0:0][4], immediateIndexed, space=0\n", "CB0[0][2]"},
};

struct trial {
    dxl_bytes shader;
    dxl_bytes ir;
};

static void lift_step(struct work *work, void *argument)
{
    struct trial *trial = argument;
    struct bytecode bytecode;
    bytecode_open(work, trial->shader, false, &bytecode);
    struct ir_program *program = bytecode_lift(work, &bytecode, false);
    memset(program->interface.hash, 0, sizeof program->interface.hash);
    trial->ir = ir_print(work, program);
}

static void decode_step(struct work *work, void *argument)
{
    const struct trial *trial = argument;
    struct dxbc_container container;
    dxbc_container_read(work, trial->shader.data, trial->shader.size, &container);
    dxbc_program_read(work, &container, &(struct dxbc_program){0});
}

/* A shader whose code ends with the body and a `ret`. */
struct placed {
    uint8_t *bytes;
    size_t size;
    const struct dxbc_instruction *body;
};

static struct placed place_body(struct work *work, const struct model *model, const char *before)
{
    const char *body = BODY;
    for (const char *name; (name = strstr(body, "CONSTANT"));)
        body = work_format(work, "%.*s%s%s", (int)(name - body), body, model->constant, name + strlen("CONSTANT"));
    dxl_bytes shader = assemble_listing(
        work, work_format(work, "%sdcl_input_ps linear v0\ndcl_output o0\ndcl_output o1.x\ndcl_temps 4\n%s%sret",
                          model->head, before, body));
    struct dxbc_container container;
    struct dxbc_program code;
    dxbc_container_read(work, shader.data, shader.size, &container);
    dxbc_program_read(work, &container, &code);
    return (struct placed){work_copy(work, shader.data, shader.size, 1), shader.size,
                           &code.instructions[code.count - 1 - INSTRUCTIONS]};
}

/* Runs a step on the shader with one bit flipped, counted from the start of an instruction of the body. */
static dxl_status try_flipped(struct work *work, void (*step)(struct work *, void *), const struct placed *placed,
                              unsigned instruction, unsigned bit, struct trial *trial)
{
    uint8_t *byte = &placed->bytes[placed->body[instruction].offset + bit / 8];
    *trial = (struct trial){{placed->bytes, placed->size}, {0}};
    work_reset(work);
    *byte ^= 1U << bit % 8;
    dxl_status status = work_try(work, step, trial);
    *byte ^= 1U << bit % 8;
    return status;
}

static void flip_every_operand(struct work *work, const struct model *model, struct work trying[2])
{
    struct placed plain = place_body(work, model, ""), dead = place_body(work, model, "ret\n");
    struct placed decoded = place_body(work, model, "call l0\nret\nlabel l0\n");
    unsigned lifted = 0, damaged = 0;
    for (unsigned i = 0; i < INSTRUCTIONS; i++) {
        for (unsigned bit = DXBC_CONTROL_SHIFT; bit < 8 * (plain.body[i + 1].offset - plain.body[i].offset); bit++) {
            struct trial ours, expected;
            dxl_status status = try_flipped(&trying[0], lift_step, &plain, i, bit, &ours);
            if (status != try_flipped(&trying[1], lift_step, &decoded, i, bit, &expected) ||
                trying[0].notes.count != trying[1].notes.count ||
                (status == DXL_OK && strcmp(ours.ir.data, expected.ir.data) != 0))
                fail_msg("bit %u of instruction %u: \"%s\" and \"%s\"", bit, i, trying[0].error, trying[1].error);
            lifted += status == DXL_OK;

            if (try_flipped(&trying[0], decode_step, &dead, i, bit, &ours) == DXL_OK)
                continue;
            assert_int_equal(try_flipped(&trying[0], lift_step, &dead, i, bit, &ours), DXL_ERROR_MALFORMED);
            damaged++;
        }
    }
    assert_true(lifted > 500 && damaged > 200);
}

static void tokens_give_what_decoded_instructions_give(void **state)
{
    struct work trying[2];
    work_init(&trying[0], NULL);
    work_init(&trying[1], NULL);
    for (size_t i = 0; i < COUNT_OF(models); i++)
        flip_every_operand(*state, &models[i], trying);
    work_release(&trying[0]);
    work_release(&trying[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORK_TEST(tokens_give_what_decoded_instructions_give)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
