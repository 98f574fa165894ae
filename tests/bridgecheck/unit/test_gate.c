// The steps of bridge_verify(). tests/cmake runs them on real builds and installs.
#include "common/child.h"
#include "common/file.h"
#include "common/path.h"
#include "gate/gate.h"
#include "gate/padding.h"
#include "support/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct arena arena;
static char scratch[] = P_tmpdir "/gate.XXXXXX";

static int enter_scratch(void **state) {
    (void)state;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_scratch(void **state) {
    (void)state;
    arena_release(&arena);
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *path, const char *content) {
    struct text text = {.arena = &arena};
    text_add(&text, content);
    assert_null(file_write(path, &text));
}

static void only_colons_that_an_install_rule_knows_are_padding(void **state) {
    (void)state;
    assert_false(padding_is_cmakes(&arena, "/a:::", "tree"));
    put("tree/sub/cmake_install.cmake", "OLD_RPATH \"/b:::\"\nOLD_RPATH \"::::::\"\n");
    assert_true(padding_is_cmakes(&arena, "/a:/b:::", "tree"));
    assert_true(padding_is_cmakes(&arena, "::::::", "tree"));
    assert_true(padding_is_cmakes(&arena, "/a:::::::", "tree"));
    static const char *const others[] = {NULL, "", "/a", "/a:", "/a::::", ":/a:::", "/a::/b:::"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(padding_is_cmakes(&arena, others[i], "tree"));
}

static const char *options_of(const char *settings, bool may_run, bool staged) {
    const char *here = path_real(&arena, ".");
    struct gate gate = {&arena, "bridgecheck",
                        strings_words(&arena, string_replace(&arena, settings, "~", here), " ")};
    struct strings options = gate_verify_options(&gate, may_run);
    if (staged)
        gate_add_install_options(&gate, &options);
    return string_replace(&arena, strings_join(&arena, &options, " "), here, "~");
}

static void a_gate_loads_only_where_it_may(void **state) {
    (void)state;
    const char *asked = "LOAD=TRUE IMPORT=FALSE TIER= ARCH=a ARCH=b OPTIONS=--import OPTIONS=-x=1";
    assert_string_equal(options_of(asked, true, false), "--arch a --arch b --load --import -x=1");
    assert_string_equal(options_of(asked, false, false), "--arch a --arch b -x=1");
    assert_string_equal(options_of("LOAD=TRUE IMPORT=TRUE why_not_run=x", true, false), "");
}

static void the_projects_own_host_is_not_looked_for_in_the_sysroot(void **state) {
    (void)state;
    assert_string_equal(options_of("HOST=~/bin/app build_tree=~ SYSROOT=/s", true, false),
                        "--sysroot /s --host ./bin/app");
    assert_string_equal(options_of("HOST=~2/app build_tree=~ SYSROOT=/s", true, false),
                        "--sysroot /s --host ~2/app");
    assert_string_equal(options_of("HOST=~/app build_tree=~", true, false), "--host ~/app");
}

static void a_staged_file_is_judged_as_installed(void **state) {
    (void)state;
    put("p/lib/x", "");
    put("stage/x", "");
    assert_string_equal(
        options_of("prefix=/p destdir=p stages=~/p stages=gone stages=stage build_tree=/b "
                   "forbidden=/f",
                   true, true),
        "--forbid-rpath /b --forbid-rpath /f --ignore-environment --ldconfig --on-target / "
        "--destdir ~/p --destdir ~/stage");
    assert_string_equal(
        options_of("prefix=~/p home=~/p SYSROOT=/s run_path=${ORIGIN}/lib run_path=$ORIGIN/gone "
                   "run_path=/usr",
                   true, true),
        "--sysroot /s -L ~/p/lib --ignore-environment --ldconfig --on-target / --on-target ~/p");
}

static void a_gate_fails_unless_the_checker_passes(void **state) {
    (void)state;
    struct gate gate = {&arena, "true", strings_words(&arena, "file=x", " ")};
    assert_int_equal(gate_verify_built(&gate), 0);
    static const char *const failing[] = {"false", "/no/such/checker"};
    for (size_t i = 0; i < COUNT_OF(failing); i++) {
        gate.checker = failing[i];
        assert_int_equal(gate_verify_built(&gate), 1);
        assert_int_equal(gate_verify_staged(&gate), 1);
    }
    assert_int_equal(gate_list_loaded(&gate), 1);
}

static int list_loaded(void *gate) {
    return gate_list_loaded(gate);
}

static void the_start_of_a_long_report_is_read(void **state) {
    (void)state;
    put("checker", "#!/bin/sh\nprintf 'library\\tliba.so\\t/sdk/liba.so\\n%3000000s'\n");
    assert_int_equal(chmod("checker", 0700), 0);
    struct gate gate = {&arena, "./checker", strings_words(&arena, "file=x", " ")};
    struct child_result run = child_run(
        &arena, &(struct child_request){.function = list_loaded, .argument = &gate, .seconds = 60});
    assert_true(child_succeeded(&run));
    assert_string_equal(text_string(&run.output), "/sdk/liba.so");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_colons_that_an_install_rule_knows_are_padding),
        cmocka_unit_test(a_gate_loads_only_where_it_may),
        cmocka_unit_test(the_projects_own_host_is_not_looked_for_in_the_sysroot),
        cmocka_unit_test(a_staged_file_is_judged_as_installed),
        cmocka_unit_test(a_gate_fails_unless_the_checker_passes),
        cmocka_unit_test(the_start_of_a_long_report_is_read),
    };
    return cmocka_run_group_tests(tests, enter_scratch, remove_scratch);
}
