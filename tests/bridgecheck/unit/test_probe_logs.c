#include "probe/commands.h"
#include "probe/mangle.h"
#include "probe/tool.h"
#include "support/unit.h"

static struct arena arena;

static const char *joined(struct strings words) {
    return strings_join(&arena, &words, "|");
}

static void the_first_error_is_the_one_that_says_why(void **state) {
    (void)state;
    assert_string_equal(
        tool_first_error(&arena, "In file a:\n \033[1ma:1: \033[31merror:\033[m x\n"),
        "a:1: error: x");
    assert_string_equal(tool_first_error(&arena, "ld: a.so: file too short\n"
                                                 "collect2: error: ld returned 1 exit status\n"),
                        "ld: a.so: file too short");
    assert_string_equal(tool_first_error(&arena, ""), "");
}

static void a_rule_s_paths_are_unescaped(void **state) {
    (void)state;
    const char *rule = "/b/probe.s: probe.c /a\\ b/x.h \\\n /c\\#$$/y.h\\\n/z.h\n/z.h:\n";
    assert_string_equal(joined(tool_headers_read(&arena, rule)), "/a b/x.h|/c#$/y.h|/z.h");
}

static void an_error_belongs_to_the_symbol_that_caused_it(void **state) {
    (void)state;
    struct map errors = mangle_errors_by_symbol(
        &arena, "symbol-12:1:5: error: first\nsymbol-12:1:9: error: second\n"
                "symbol-1:1:1: note: error: is quoted here\n"
                "v.h:3:1: error: too wide\n  code\n  ^\nsymbol-7:1:2: note: in instantiation of\n");
    assert_int_equal(errors.count, 2);
    assert_contains(map_get(&errors, "12"), "first");
    assert_contains(map_get(&errors, "7"), "too wide");
}

static struct project_commands commands_of(const char *log, bool shared) {
    struct request request;
    assert_true(request_parse(&arena, arena_printf(&arena, "printed %zu:%s\n", strlen(log), log),
                              &request));
    return commands_read(&request, shared);
}

static void printed_commands_keep_each_word_whole(void **state) {
    (void)state;
    const char *log = "printf @compile=%s@end cc '-DA=a b;c'\n@compile=cc@end@compile=-DA=a b;c@end"
                      "Linking\nprintf @link=%s@end cc\n"
                      "@link=cc@end@link=-pie@end@link=@objects@end@link=-lm@end\n";
    struct project_commands commands = commands_of(log, true);
    const char *inputs[] = {"x.o"};
    assert_string_equal(joined(commands.compile), "cc|-DA=a b;c");
    assert_string_equal(joined(commands_link(&arena, &commands, &STRINGS_OF(inputs))),
                        "cc|-shared|x.o|-lm");
    assert_string_equal(joined(commands_of(log, false).link), "cc|-pie");
    assert_contains(commands_of("x\nmake: No rule to make 'libv.so'\n", true).problem, "libv.so");
}

static bool disturbs(const char *script) {
    struct job job = {.arena = &arena, .folder = "/"};
    const char *command[] = {"sh", "-c", script};
    struct tool_run run = tool_run(&job, &STRINGS_OF(command), NULL);
    assert_false(run.ok);
    assert_true(*run.log);
    return job.disturbed;
}

static void only_a_killed_or_starved_tool_disturbs_the_job(void **state) {
    (void)state;
    assert_false(disturbs("echo 'error: no such type' >&2; exit 1"));
    assert_true(disturbs("kill -KILL $$"));
    assert_true(disturbs("exit 137"));
    assert_true(disturbs("echo 'cc1: out of memory' >&2; exit 1"));
}

static void a_long_log_keeps_its_start(void **state) {
    (void)state;
    struct job job = {.arena = &arena, .folder = "/"};
    const char *command[] = {"sh", "-c", "echo \"$LC_ALL $PWD\" >&2; yes | head -c 3000000"};
    assert_true(string_starts(tool_run(&job, &STRINGS_OF(command), NULL).log, "C /\ny\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_error_is_the_one_that_says_why),
        cmocka_unit_test(a_rule_s_paths_are_unescaped),
        cmocka_unit_test(an_error_belongs_to_the_symbol_that_caused_it),
        cmocka_unit_test(printed_commands_keep_each_word_whole),
        cmocka_unit_test(only_a_killed_or_starved_tool_disturbs_the_job),
        cmocka_unit_test(a_long_log_keeps_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
