#include "probe/memory.h"
#include "scratch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct arena arena;
static struct job job;
static const char *header, *kept_file;

static bool is_recalled(void) {
    struct memory memory = {0};
    return memory_recall(&job, "question", &memory) && memory.answer.count == 1 &&
           string_equal(memory.answer.items[0], "an\nanswer");
}

static void keep_answer(void) {
    const char *answer[] = {"an\nanswer"}, *files[] = {header};
    memory_keep(&job, "question",
                &(struct memory){.answer = STRINGS_OF(answer), .files = STRINGS_OF(files)});
}

static void start_afresh(void) {
    header = scratch_file(&arena, "memory/v.h", "old");
    const char *work = path_folder(&arena, header);
    job = (struct job){.arena = &arena};
    assert_true(request_parse(&arena, arena_printf(&arena, "work %zu:%s\n", strlen(work), work),
                              &job.request));
    kept_file = arena_printf(&arena, "%s/answers/%s", work, memory_name(&arena, "question"));
    unlink(kept_file);
}

static void an_answer_lapses_when_its_file_gets_older_or_goes(void **state) {
    (void)state;
    start_afresh();
    keep_answer();
    assert_true(is_recalled());
    assert_false(memory_recall(&job, "another question", &(struct memory){0}));
    struct stat status;
    assert_int_equal(stat(header, &status), 0);
    status.st_mtim.tv_sec--;
    assert_int_equal(
        utimensat(AT_FDCWD, header, (struct timespec[]){status.st_atim, status.st_mtim}, 0), 0);
    assert_false(is_recalled());
    keep_answer();
    unlink(header);
    assert_false(is_recalled());
}

static void a_damaged_answer_is_not_believed(void **state) {
    (void)state;
    start_afresh();
    keep_answer();
    const char *whole = file_read(&arena, kept_file, NULL);
    struct memory memory = {0};
    for (size_t at = 0; whole[at]; at++)
        for (int cut = 0; cut < 2; cut++) {
            struct text damaged = {.arena = &arena};
            text_append(&damaged, whole, at);
            if (!cut)
                text_printf(&damaged, "%c%s", whole[at] ^ 1, whole + at + 1);
            assert_null(file_write(kept_file, &damaged));
            assert_false(memory_recall(&job, "question", &memory));
        }
}

static void a_disturbed_job_keeps_nothing(void **state) {
    (void)state;
    start_afresh();
    job.disturbed = true;
    keep_answer();
    assert_false(is_recalled());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_lapses_when_its_file_gets_older_or_goes),
        cmocka_unit_test(a_damaged_answer_is_not_believed),
        cmocka_unit_test(a_disturbed_job_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
