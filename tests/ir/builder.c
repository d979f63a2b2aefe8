/* Which values the builder gives again, and which anew. */
#include "../support/support.h"

#include "ir/builder.h"

#define WORDS 1000U /* on both sides of IR_SMALL_WORDS, and more than the first table holds */

static void a_constant_is_built_once_however_the_table_grows(void **state)
{
    struct ir_builder b;
    ir_builder_init(&b, *state, 0);
    ir_ref first[WORDS];
    for (uint32_t word = 0; word < WORDS; word++)
        first[word] = ir_scalar(&b, word);
    for (uint32_t word = 0; word < WORDS; word++) {
        assert_int_equal(ir_scalar(&b, word), first[word]);
        assert_int_equal(ir_constant_word(b.program, first[word], 0), word);
    }
    assert_int_equal(b.program->insns.count, 1 + WORDS);
}

static void a_closed_scope_takes_only_its_own_values_with_it(void **state)
{
    struct ir_builder b;
    ir_builder_init(&b, *state, 0);
    ir_ref x = ir_phi(&b, IR_BITS, 1), sums[WORDS];
    uint32_t scope = 0;
    for (uint32_t word = 1; word < WORDS; word++) {
        if (word == IR_SMALL_WORDS / 2)
            scope = ir_open_scope(&b);
        sums[word] = ir_with(&b, IR_IADD, x, word);
    }
    ir_close_scope(&b, scope);
    for (uint32_t word = 1; word < WORDS; word++) {
        ir_ref sum = ir_with(&b, IR_IADD, x, word);
        assert_int_equal(sum == sums[word], word < IR_SMALL_WORDS / 2);
        assert_int_equal(ir_constant_word(b.program, ir_insn_of(b.program, sum)->arg[1], 0), word);
    }
}

static void a_rule_sees_either_operand(void **state)
{
    struct ir_builder b;
    ir_builder_init(&b, *state, 0);
    ir_ref x = ir_phi(&b, IR_BITS, 1), y = ir_phi(&b, IR_BITS, 1), zero = ir_scalar(&b, 0);
    ir_ref negated = ir_unary(&b, IR_INEG, y), difference = ir_binary(&b, IR_ISUB, x, y);
    assert_int_equal(ir_binary(&b, IR_IADD, x, zero), x);
    assert_int_equal(ir_binary(&b, IR_IADD, zero, x), x);
    assert_int_equal(ir_binary(&b, IR_IADD, x, negated), difference);
    assert_int_equal(ir_binary(&b, IR_IADD, negated, x), difference);
    assert_int_equal(ir_insn_of(b.program, ir_binary(&b, IR_FADD, x, zero))->op, IR_FADD); /* -0 + 0 is 0 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(a_constant_is_built_once_however_the_table_grows),
        WORK_TEST(a_closed_scope_takes_only_its_own_values_with_it),
        WORK_TEST(a_rule_sees_either_operand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
