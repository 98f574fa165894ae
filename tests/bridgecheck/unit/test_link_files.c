#include "probe/link_files.h"
#include "probe/sysroot.h"
#include "scratch.h"

#include <unistd.h>

static struct arena arena;

static const char *joined(struct strings words) {
    return strings_join(&arena, &words, "|");
}

static void a_script_names_its_inputs_and_nothing_else(void **state) {
    (void)state;
    const char *script =
        "/* INPUT(no.so)\n * x **/ OUTPUT_FORMAT(elf64)\n"
        "GROUP ( /a/libc.so.6, \"b c.a\"\n AS_NEEDED ( -lm ) last.a )\nINPUT(z.so)";
    assert_string_equal(joined(link_script_items(&arena, script)),
                        "/a/libc.so.6|-l:b c.a|-lm|-l:last.a|-l:z.so");
}

static void each_spelling_of_a_folder_counts(void **state) {
    (void)state;
    struct strings command = strings_words(&arena, "cc -L/a -L /b -Wl,-L,/c -Wl,-L/d -lL", " ");
    assert_string_equal(joined(link_directories(&arena, &command)), "/a|/b|/c|/d");
}

static void the_first_folder_wins_and_scripts_are_followed_once(void **state) {
    (void)state;
    const char *archive = scratch_file(&arena, "one/libv.a", "!<arch>\n");
    const char *later = scratch_file(&arena, "two/libv.so", "\177ELF");
    const char *script = scratch_file(&arena, "two/libs.so", "INPUT(libs.so libv.so -lv absent)");
    const char *folders[] = {path_folder(&arena, archive), path_folder(&arena, later)};
    const char *items[] = {"v", "-ls", "-lnowhere"};
    struct link_files files =
        link_resolve(&(struct request){.arena = &arena}, &STRINGS_OF(items), &STRINGS_OF(folders));
    assert_string_equal(joined(files.libraries), arena_printf(&arena, "%s|%s", archive, later));
    assert_string_equal(joined(files.scripts), script);
    assert_string_equal(joined(link_files_sorted(&arena, &files.libraries, true)), archive);
}

static void an_absolute_link_stays_in_the_sysroot(void **state) {
    (void)state;
    const char *file = path_real(&arena, scratch_file(&arena, "root/opt/libv.so.1", "\177ELF"));
    const char *folder = path_folder(&arena, file), *root = path_folder(&arena, folder);
    const char *links[][2] = {{"/opt/libv.so.1", "absolute.so"}, {"libv.so.1", "relative.so"}};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const char *link = path_join(&arena, folder, links[i][1]);
        unlink(link);
        assert_int_equal(symlink(links[i][0], link), 0);
    }
    assert_string_equal(sysroot_place(&arena, root, "/opt/absolute.so"), file);
    assert_string_equal(sysroot_place(&arena, root, "/opt/relative.so"),
                        path_join(&arena, folder, "relative.so"));
    assert_string_equal(sysroot_place(&arena, root, file), file);
    assert_false(sysroot_holds(&arena, root, arena_printf(&arena, "%s/../rooted", root)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_names_its_inputs_and_nothing_else),
        cmocka_unit_test(each_spelling_of_a_folder_counts),
        cmocka_unit_test(the_first_folder_wins_and_scripts_are_followed_once),
        cmocka_unit_test(an_absolute_link_stays_in_the_sysroot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
