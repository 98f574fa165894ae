#include "probe/variants.h"
#include "probe/wanted.h"
#include "support/unit.h"

static struct arena arena;

// A job whose call has these arguments, which "|" parts.
static struct job job_of(const char *arguments) {
    struct text text = {.arena = &arena};
    text_add(&text,
             "language 3:CXX\nkeywords 12:QUIET;SYMBOL\nsource 4:/src\n"
             "switches 8:LINK;RUN\nvalues 19:CODE;EXPECT;TIMEOUT\n"
             "lists 69:VARIANT;COMPILER;OPTIONS;DEFINITIONS;INCLUDE_DIRECTORIES;LINK_OPTIONS\n");
    struct strings words = strings_split(&arena, arguments, "|");
    for (size_t i = 0; i < words.count; i++)
        text_printf(&text, "argument %zu:%s\n", strlen(words.items[i]), words.items[i]);
    struct job job = {.arena = &arena, .answer = {.arena = &arena}};
    assert_true(request_parse(&arena, text_string(&text), &job.request));
    return job;
}

static const char *joined(struct strings words) {
    return strings_join(&arena, &words, "|");
}

static void a_value_may_look_like_a_field(void **state) {
    (void)state;
    struct request request;
    assert_true(request_parse(&arena, "a 8:x\nb 1:y\n\na 0:\n", &request));
    assert_string_equal(joined(request_values(&request, "a")), "x\nb 1:y\n|");
    assert_int_equal(request_values(&request, "b").count, 0);
}

static void a_request_that_is_cut_inside_a_field_is_refused(void **state) {
    (void)state;
    const char *whole = "name 11:hello world\n";
    struct request request;
    for (size_t length = 1; length < strlen(whole); length++)
        assert_false(request_parse(&arena, arena_copy(&arena, whole, length), &request));
    assert_false(request_parse(&arena, "a 99999999999999999999999:x\n", &request));
}

static void a_list_keeps_its_brackets_whole(void **state) {
    (void)state;
    assert_string_equal(joined(request_split_list(&arena, "a;;lib[x;y]*;b\\;c;")),
                        "a|lib[x;y]*|b|c");
}

static void an_answer_quotes_what_cmake_would_expand(void **state) {
    (void)state;
    struct job job = job_of("");
    job_return(&job, "a b", "_REASON", "${x} \"\\");
    assert_string_equal(text_string(&job.answer),
                        "set(\"a b_REASON\" \"\\${x} \\\"\\\\\" PARENT_SCOPE)\n");
}

static void each_symbol_has_three_arguments(void **state) {
    (void)state;
    struct job job = job_of("QUIET|SYMBOL|A|::v::f|void(int;\n[)|SYMBOL|B|g|int");
    struct wanted_list symbols = wanted_read(&job);
    assert_null(job.refusal);
    assert_int_equal(symbols.count, 2);
    assert_string_equal(symbols.items[0]->name, "v::f");
    assert_string_equal(symbols.items[0]->type, "void(int; [)");
    const char *wrong[] = {"SYMBOL", "SYMBOL|A|f", "SYMBOL|A|f|QUIET", "SYMBOL|A|f|void|(int)"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        job = job_of(wrong[i]);
        wanted_read(&job);
        assert_contains(job.refusal, "needs three arguments");
    }
}

static const char *commands_of(const char *arguments) {
    struct job job = job_of(arguments);
    struct variants_call call = variants_read(&job);
    assert_null(job.refusal);
    struct project_commands project = {.compile = strings_words(&arena, "cc -O2", " "),
                                       .link = strings_words(&arena, "cc -s", " "),
                                       .libraries = strings_words(&arena, "-lm", " ")};
    const struct variant *last = &call.variants.items[call.variants.count - 1];
    return joined(variant_commands(&arena, &call, last, "x.c", &project));
}

static void a_variant_s_settings_follow_the_common_ones(void **state) {
    (void)state;
    assert_string_equal(
        commands_of(
            "R|CODE|;|DEFINITIONS|A=1;2|VARIANT|a|OPTIONS|-g|VARIANT|b|INCLUDE_DIRECTORIES|i"),
        "cc|-O2|-DA=1;2|-I/src/i|-c|x.c|-o|<OUTPUT>");
    assert_string_equal(
        commands_of("R|CODE|;|LINK|VARIANT|a|OPTIONS|-g|LINK_OPTIONS|-lz"),
        "cc|-O2|-g|-c|x.c|-o|variant.o|@then|cc|-s|-g|variant.o|-lm|-lz|-o|<OUTPUT>");
    assert_string_equal(commands_of("R|CODE|;|RUN|COMPILER|tcc|VARIANT|a|LINK_OPTIONS|-lz"),
                        "tcc|x.c|-o|<OUTPUT>|-lz");
    assert_string_equal(commands_of("R|CODE|;|COMPILER|tcc|VARIANT|a|COMPILER|as|in=<SOURCE>"),
                        "as|in=x.c");
}

static void a_wrong_variants_call_is_refused(void **state) {
    (void)state;
    const char *cases[][2] = {{"R|CODE|;", "at least one VARIANT"},
                              {"R|CODE|;|VARIANT|a|VARIANT|a", "plain name"},
                              {"R|CODE|;|stray|VARIANT|a", "unknown arguments: stray"},
                              {"R|CODE|;|EXPECT|1|VARIANT|a", "need RUN"},
                              {"R|CODE|;|RUN|TIMEOUT|soon|VARIANT|a", "number of seconds"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct job job = job_of(cases[i][0]);
        variants_read(&job);
        assert_contains(job.refusal, cases[i][1]);
    }
}

static void outputs_differ_at_their_first_other_line(void **state) {
    (void)state;
    assert_null(variant_difference(&arena, "1\n2", "1\n2", "EXPECT"));
    assert_string_equal(variant_difference(&arena, "1", "1\n\n3", "plain"),
                        "line 3 of its output is '', but plain has '3'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_may_look_like_a_field),
        cmocka_unit_test(a_request_that_is_cut_inside_a_field_is_refused),
        cmocka_unit_test(a_list_keeps_its_brackets_whole),
        cmocka_unit_test(an_answer_quotes_what_cmake_would_expand),
        cmocka_unit_test(each_symbol_has_three_arguments),
        cmocka_unit_test(a_variant_s_settings_follow_the_common_ones),
        cmocka_unit_test(a_wrong_variants_call_is_refused),
        cmocka_unit_test(outputs_differ_at_their_first_other_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
