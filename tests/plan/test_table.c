#include "plan/core/table.h"
#include "support/unit.h"

static struct arena arena;

static int release(void **state) {
    (void)state;
    arena_release(&arena);
    return 0;
}

static struct table parse(const char *text) {
    struct table table = table_parse(&arena, text);
    if (table.error)
        fail_msg("%s", table.error);
    return table;
}

static void declarations_reach_operators_and_candidates(void **state) {
    (void)state;
    struct table table = parse("provider fast cuda needs=sdk probed # a comment\n"
                               "provider slow cpu reference\n"
                               "tier v1 NODE_1\nexport v1 NODE_2 version error\n"
                               "fp8_gemm: v1 wide\n"
                               "\tfast/gemm.cpp | int | v::gemm(int) | unproven rows columns\n"
                               "  slow/gemm.c\n");
    const struct table_operator *op = table.operators.items[0];
    assert_string_equal(op->name, "fp8_gemm");
    assert_string_equal(op->tier->node, "NODE_1");
    assert_string_equal(strings_join(&arena, &op->traits, ","), "wide");
    assert_string_equal(table.exports.items[1].name, "error");
    assert_string_equal(table.exports.items[1].node, "NODE_2");
    const struct table_candidate *fast = op->candidates.items[0], *slow = op->candidates.items[1];
    assert_string_equal(fast->id, "fast_gemm");
    assert_string_equal(fast->provider->needs, "sdk");
    assert_string_equal(strings_join(&arena, &fast->readings, ","), "rows,columns");
    assert_true(slow->provider->reference && !slow->provider->probed && !slow->function);
    assert_int_equal(slow->provider->rank, 1);
}

static void a_prototype_is_cut_where_its_parameters_start(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"v::f", "(void (*)(int), int[2])"}, {"v::S::get", "() const"},
        {"v::S::operator()", "(int)"},       {"v::operator|", "(S, S)"},
        {"v::operator||", "(S, S)"},         {"v::operator<<", "(S&, int)"},
        {"v::S::operator bool", "() const"}, {"v::call<void(int), A<B>>", "(int)"},
        {"v::operators", "(int)"},           {"v::limit", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table table = parse(
            arena_printf(&arena, "a:\n a.c++ | int | %s%s | partial", cases[i][0], cases[i][1]));
        assert_string_equal(table.candidates.items[0]->function, cases[i][0]);
        assert_string_equal(table.candidates.items[0]->parameters, cases[i][1]);
        assert_true(table.candidates.items[0]->partial);
    }
}

static void every_group_line_counts_and_lines_that_overlap_join(void **state) {
    (void)state;
    struct table table = parse("pair a b\npair c d\ngroup e f\npair f c\n"
                               "a:\n x/a.c\nb:\n x/b.c\nc:\n x/c.c\nd:\n x/d.c\n"
                               "e:\n x/e.c\nf:\n x/f.c\ng:\n x/g.c\n");
    const struct table_operator **ops = table.operators.items;
    assert_string_equal(ops[0]->group->label, "a and b");
    assert_ptr_equal(ops[0]->group, ops[1]->group);
    assert_int_equal(ops[2]->group->members.count, 4);
    for (size_t i = 3; i < 6; i++)
        assert_ptr_equal(ops[i]->group, ops[2]->group);
    assert_null(ops[6]->group);
}

#define PROVIDERS "provider v cuda probed\nprovider h cpu\n"

static void each_mistake_is_named_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "line 1: it lists nothing"},
        {"a.c\n", "line 1: expected `name:`"},
        {"a:\nb.c\n", "line 2: expected `name:`"},
        {"a: a.c\n", "each candidate has a line of its own"},
        {"a:\nb:\n b.c\n", "line 2: a, above, has no candidate"},
        {"a:\n", "a has no candidate"},
        {"a:\n a.c\n\nA:\n b.c\n", "line 4: A is listed twice"},
        {"a:\n void | f(int)\n", "starts with its source file"},
        {"a:\n a.c | f(int)\n", "expected `source | return type"},
        {"a:\n a.c | | f(int)\n", "expected `source | return type"},
        {"a:\n a.c | void | f(int);\n", "no semicolon"},
        {"a:\n a.c | void | f(int[)\n", "no lone bracket"},
        {"a:\n a.c | void | f() | unproven\n", "the note must be"},
        {"a:\n a.c | void | f() | unproven x x\n", "a plain name of its own"},
        {"group a b\na:\n x/a.c\n", "line 1: the group names b"},
        {"group a b +c\na:\n x/a.c\nb:\n x/b.c\n", "line 1: +c must be listed"},
        {"group a b +a\na:\n x/a.c\nb:\n x/b.c\n", "named by no other group"},
        {"group a +b\na:\n x/a.c\nb:\n x/b.c\n", "expected `group"},
        {"group a\na:\n x/a.c\n", "expected `group"},
        {"group a b\na:\n x/a.c\nb:\n b.c\n", "line 5: a group's sources are matched by"},
        {"provider v gpu\n", "expected `provider"},
        {"provider v cpu quick\n", "`quick` is not"},
        {PROVIDERS "provider v cpu\n", "declared twice"},
        {"a:\n a.c\nprovider v cpu\n", "before the first operator"},
        {PROVIDERS "a:\n w/a.c\n", "w/a.c is in no provider's folder"},
        {PROVIDERS "a:\n h/a.c | void | absent(int)\n", "nothing would probe this prototype"},
        {PROVIDERS "a:\n v/a.c\n", "v is probed"},
        {PROVIDERS "a:\n h/a.c\n v/a.c | void | f()\n", "line 5: v outranks"},
        {PROVIDERS "a:\n h/a.c\nb:\n h/a.cpp\n", "h_a must be an identifier that no other"},
        {"tier v1 N\na:\n a.c\n", "a needs one of the declared tiers"},
        {"export v1 N f\n", "after that tier's line"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table table = table_parse(&arena, cases[i][0]);
        assert_contains(table.error ? table.error : cases[i][0], cases[i][1]);
    }
}

static void a_table_past_the_limit_is_refused(void **state) {
    (void)state;
    struct text text = {.arena = &arena};
    text_add(&text, "a:\n");
    for (int i = 1; i < TABLE_MAX_LINES; i++)
        text_add(&text, " a.c\n");
    assert_int_equal(parse(text_string(&text)).candidates.count, TABLE_MAX_LINES - 1);
    text_add(&text, " a.c\n");
    assert_contains(table_parse(&arena, text_string(&text)).error, "at most 4096 lines");
}

// The sanitizers are the judge of what a damaged table does to the parser.
static void a_damaged_table_is_an_error_or_a_whole_table(void **state) {
    (void)state;
    static const char sound[] = PROVIDERS "tier t N\nexport t N f\ngroup a b | both\na: t x\n"
                                          " v/a.c | int | n::operator|(A<(1)>) | unproven p q\n"
                                          " h/a.c\nb: t\n h/b.c\n";
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        char *text = arena_string(&arena, sound);
        for (int edit = 0; edit < 2; edit++) {
            seed = seed * 1103515245 + 12345;
            text[(seed >> 8) % (sizeof sound - 1)] = "\n :|(<#/."[(seed >> 20) % 10];
        }
        struct table table = table_parse(&arena, text);
        assert_true(table.error || table.operators.count > 0);
        for (size_t i = 0; i < table.candidates.count; i++)
            assert_non_null(table.candidates.items[i]->provider);
        arena_release(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_reach_operators_and_candidates),
        cmocka_unit_test(a_prototype_is_cut_where_its_parameters_start),
        cmocka_unit_test(every_group_line_counts_and_lines_that_overlap_join),
        cmocka_unit_test(each_mistake_is_named_with_its_line),
        cmocka_unit_test(a_table_past_the_limit_is_refused),
        cmocka_unit_test(a_damaged_table_is_an_error_or_a_whole_table),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
