#include "common/child.h"
#include "support/unit.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

static struct arena arena;

static struct child_result run_shell(const char *script, double seconds) {
    const char *argv[] = {"sh", "-c", script, NULL};
    const char *changes[] = {"ADDED=yes", "REMOVED"};
    return child_run(&arena, &(struct child_request){
                                 .argv = argv, .environment = {changes, 2, 2}, .seconds = seconds});
}

static void keeps_the_streams_apart(void **state) {
    (void)state;
    setenv("REMOVED", "still here", 1);
    struct child_result result =
        run_shell("cat; echo $ADDED$REMOVED; printf 'a\\nlast\\n\\n' >&2; echo r >&3; exit 4", 60);
    assert_string_equal(text_string(&result.output), "yes\n");
    assert_string_equal(child_last_line(&arena, &result.errors), "last");
    assert_string_equal(text_string(&result.reply), "r\n");
    assert_string_equal(child_describe(&arena, &result), "exited with status 4");
}

static void does_not_wait_for_what_the_child_left_running(void **state) {
    (void)state;
    struct child_result result = run_shell("sleep 1000 &", 1000);
    assert_true(child_succeeded(&result));
}

static void ends_a_child_that_closes_its_streams_and_hangs(void **state) {
    (void)state;
    assert_int_equal(run_shell("exec >&- 2>&- 3>&-; sleep 1000", 0.1).end, CHILD_TIMED_OUT);
}

static void keeps_the_end_of_a_flood(void **state) {
    (void)state;
    struct child_result result = run_shell("head -c 9000000 /dev/zero; echo end", 60);
    assert_in_range(result.output.length, 1 << 20, 3 << 20);
    assert_string_equal(child_last_line(&arena, &result.output), "end");
}

static int raise_signal(void *number) {
    return raise(*(int *)number);
}

static void tells_a_signal_from_a_missing_program(void **state) {
    (void)state;
    struct child_request request = {
        .function = raise_signal, .argument = &(int){SIGTERM}, .seconds = 60};
    struct child_result result = child_run(&arena, &request);
    assert_true(result.end == CHILD_SIGNALLED && result.code == SIGTERM);
    request.argv = (const char *[]){"/no/such/program", NULL};
    result = child_run(&arena, &request);
    assert_true(result.end == CHILD_NOT_STARTED && result.code == ENOENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_streams_apart),
        cmocka_unit_test(does_not_wait_for_what_the_child_left_running),
        cmocka_unit_test(ends_a_child_that_closes_its_streams_and_hangs),
        cmocka_unit_test(keeps_the_end_of_a_flood),
        cmocka_unit_test(tells_a_signal_from_a_missing_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
