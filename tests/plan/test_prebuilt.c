// The choice of a prebuilt, on small files. A script stands in for bridgecheck here, so that it can
// break down on request; tests/downstream/test_prebuilt.py runs the real checker.
#include "common/path.h"
#include "common/textfile.h"
#include "plan/prebuilt/compare.h"
#include "plan/prebuilt/locate.h"
#include "plan/prebuilt/prebuilt.h"
#include "support/unit.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char TABLE[] = "provider device cuda needs=compiler\nprovider host cpu reference\n"
                            "norm:\n  device/norm.cu\n  host/norm.c\n"
                            "gemm:\n  device/gemm.cu\n  host/gemm.c\n";
#define HEAD "ixbridge-build-record 1\nversion 0.3.0\nmachine x86_64\nsources s\nplanner p\n"
#define HOST_ROWS "serves norm host\nrows norm host_norm\nserves gemm host\nrows gemm host_gemm\n"
#define DEVICE_ROWS                                                                                \
    "serves norm device host\nrows norm device_norm host_norm\n"                                   \
    "serves gemm device host\nrows gemm device_gemm host_gemm\n"
#define MODULE "module _native.so\nmodule-layout l\nmodule-sources m\n"

static struct arena arena;
static const char *scratch;

static int make_scratch(void **state) {
    (void)state;
    // The brackets would be a pattern to glob().
    char *name = arena_printf(&arena, "%s/prebuilt [1] XXXXXX", P_tmpdir);
    scratch = mkdtemp(name) ? path_real(&arena, name) : NULL;
    return scratch ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_scratch(void **state) {
    (void)state;
    int status = nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_release(&arena);
    return status;
}

static const char *at(const char *name) {
    return path_join(&arena, scratch, name);
}

static void make_folders(const char *folder) {
    if (path_is_folder(folder))
        return;
    make_folders(path_folder(&arena, folder));
    assert_int_equal(mkdir(folder, 0700), 0);
}

// Each "@" in the text becomes a zero byte.
static const char *put(const char *name, const char *text) {
    make_folders(path_folder(&arena, at(name)));
    FILE *file = fopen(at(name), "wb");
    assert_non_null(file);
    for (; *text; text++)
        fputc(*text == '@' ? '\0' : *text, file);
    assert_int_equal(fclose(file), 0);
    return at(name);
}

static const char *short_paths(const struct strings *list) {
    return string_replace(&arena, strings_join(&arena, list, " "), at(""), "");
}

static struct facts *make_facts(bool has_compiler, const char *more) {
    const char *answer = has_compiler ? "usable" : "unusable";
    const char *text = arena_printf(
        &arena,
        "table\t%s\nprefix\tX_\n%s\tdevice_norm\tno\n%s\tdevice_gemm\tno\nprebuilt\t%s\n"
        "checker\t%s\nmanifest\t%s\nlegacy-manifest\t%s\npasses-folder\t%s\n"
        "library-folder\t%s\nbuild-folder\t/build\n%s",
        put("table", TABLE), answer, answer, at("given"), at("checker"), at("manifest"),
        put("legacy", "[v1]\n::ix_norm | python:norm\n::ix_gemm | python:gemm\n"), at("passes"),
        at("out"), more);
    struct facts *facts = ARENA_NEW(&arena, struct facts, 1);
    assert_null(facts_read(&arena, put("facts", text), facts));
    return facts;
}

static const char *compare(bool has_compiler, const char *theirs, const char *ours,
                           const char *library) {
    struct plan plan = plan_make(&arena, &make_facts(has_compiler, "")->input);
    assert_null(plan.error);
    const char *reason = compare_records(&arena, theirs, ours, &plan, library);
    return reason ? reason : "";
}

// The script logs each call, and then runs the cases of a `case` on its arguments.
static void set_checker(const char *cases) {
    const char *script = arena_printf(
        &arena, "#!/bin/sh\necho \"$*\" >>\"$0.log\"\ncase \"$*\" in\n%s\nesac\n", cases);
    assert_int_equal(chmod(put("checker", script), 0700), 0);
}

static const char *take_calls(void) {
    const char *error = NULL, *log = textfile_read(&arena, at("checker.log"), 1 << 16, &error);
    put("checker.log", "");
    return string_replace(&arena, log ? log : "", at(""), "");
}

static struct prebuilt_choice choose(const char *ours, const char *more_facts) {
    struct facts *facts = make_facts(false, more_facts);
    struct plan plan = plan_make(&arena, &facts->input);
    return prebuilt_choose(&arena, facts, &plan, ours);
}

static const char *notes(const char *ours, const char *more_facts) {
    struct prebuilt_choice choice = choose(ours, more_facts);
    return short_paths(&choice.notes);
}

static void each_condition_of_the_build_is_compared(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {HEAD, HEAD, ""},
        {"ixbridge-build-record 2\n", HEAD,
         "it was made with ixbridge-build-record 2, and this build has 1"},
        {"ixbridge-build-record 1\nversion 0.2.0\n", HEAD,
         "it was made with version 0.2.0, and this build has 0.3.0"},
        {"ixbridge-build-record 1\nversion 0.3.0\nmachine aarch64\n", HEAD,
         "it was made with machine aarch64, and this build has x86_64"},
        {HEAD, HEAD "forced a=b c=d\n", "it was made with forced none, and this build has a=b c=d"},
        {HEAD "profile 12\n", HEAD, "it was made with profile 12, and this build has none"},
        {HEAD "torch 2.1\n", HEAD "torch 2.7\n",
         "it was made with torch 2.1, and this build has 2.7"},
        {HEAD "cxx11-abi 0\n", HEAD, "it was made with cxx11-abi 0, and this build has none"},
        {HEAD "ixformer-api a\n", HEAD, "it was made with ixformer-api a, and this build has none"},
        {HEAD "vendor-device cpu\n", HEAD "vendor-device cuda\n",
         "it was made with vendor-device cpu, and this build has cuda"},
        {HEAD, HEAD "torch 2.7\ncxx11-abi 1\n", ""},
        {HEAD "corex 3\ncompiled a\n", HEAD "corex 4\ncompiled b\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            compare(false, arena_printf(&arena, "%s" HOST_ROWS, cases[i][0]), cases[i][1], "/l.so"),
            cases[i][2]);
    static const char *const digests[] = {"sources s", "planner p"};
    for (size_t i = 0; i < COUNT_OF(digests); i++)
        assert_string_equal(
            compare(false, string_replace(&arena, HEAD HOST_ROWS, digests[i], "x"), HEAD, "/l.so"),
            "it was made from other sources than these");
}

static void the_record_or_else_the_folder_names_the_architectures(void **state) {
    (void)state;
    const char *ours = HEAD "arch ivcore10 ivcore11\n", *folder = "/corex-3.2.3-ivcore10/lib/l.so";
    const char *refusal = "it was made for ivcore10, and this host needs ivcore11";
    assert_string_equal(compare(false, HEAD "arch ivcore10\n" HOST_ROWS, ours, "/l.so"), refusal);
    assert_string_equal(compare(false, HEAD HOST_ROWS, ours, folder), refusal);
    assert_string_equal(compare(false, HEAD "arch ivcore11 x ivcore10\n" HOST_ROWS, ours, folder),
                        "");
    assert_string_equal(compare(false, HEAD HOST_ROWS, ours, "/corex-3-ivcore10.old/l.so"), "");
    assert_string_equal(compare(false, HEAD HOST_ROWS, HEAD, folder), "");
    assert_string_equal(
        compare(false, HEAD "arch ivcore10\n" DEVICE_ROWS, HEAD, "/l.so"),
        "its kernels are for ivcore10, and the card here is unknown. Set IXBRIDGE_ARCH");
}

static void a_prebuilt_may_have_more_providers_and_never_fewer(void **state) {
    (void)state;
    const char *ours = HEAD "arch a\n", *whole = HEAD "arch a\n" DEVICE_ROWS;
    assert_string_equal(compare(false, whole, ours, "/l.so"), "");
    assert_string_equal(compare(true, whole, ours, "/l.so"), "");
    assert_string_equal(compare(true, HEAD HOST_ROWS, ours, "/l.so"),
                        "it lacks what this host would pick: device for norm, gemm");
    const char *partial = string_replace(&arena, whole, "serves gemm device", "serves gemm");
    partial = string_replace(&arena, partial, " host_norm", "");
    assert_string_equal(compare(true, partial, ours, "/l.so"),
                        "it lacks what this host would pick: device for gemm, and host for norm");
}

static void a_record_that_is_cut_short_never_passes(void **state) {
    (void)state;
    const char whole[] = HEAD HOST_ROWS;
    for (size_t length = 0; length < strlen(whole) - 1; length++)
        assert_string_not_equal(compare(false, arena_copy(&arena, whole, length), HEAD, "/l.so"),
                                "");
}

static void the_build_for_this_host_is_tried_first_and_each_file_once(void **state) {
    (void)state;
    put("given/corex-3.2-ivcore10/lib64/libixbridge.so.0.3", "");
    assert_int_equal(
        symlink("libixbridge.so.0.3", at("given/corex-3.2-ivcore10/lib64/libixbridge.so")), 0);
    put("given/corex-4.1-ivcore11/lib/x86_64-linux-gnu/libixbridge.so", "");
    put("given/corex-4.4-ivcore11/ix_moe_bridge.cpython.so", "");
    put("given/libixbridge.so.rejected", "");
    put("given/lib/libixbridge.so", "");
    struct strings watched = {0};
    struct strings found =
        locate_libraries(&arena, at("given"), HEAD "corex 3.2\narch ivcore10\n", &watched);
    assert_string_equal(short_paths(&found),
                        "given/lib/libixbridge.so "
                        "given/corex-3.2-ivcore10/lib64/libixbridge.so.0.3 "
                        "given/corex-4.4-ivcore11/ix_moe_bridge.cpython.so "
                        "given/corex-4.1-ivcore11/lib/x86_64-linux-gnu/libixbridge.so");
    assert_int_equal(watched.count, 1 + 3 + found.count);
}

static void nothing_there_is_said_and_the_own_output_is_refused(void **state) {
    (void)state;
    assert_string_equal(notes(HEAD, ""), "given does not exist. The bridge is built from source.");
    make_folders(at("given"));
    assert_contains(notes(HEAD, ""), "given holds no bridge");
    assert_int_equal(symlink(put("out/libixbridge.so", ""), at("given/libixbridge.so")), 0);
    assert_contains(choose(HEAD, "").error, "which this build would overwrite");
}

static void the_module_is_reused_built_again_or_missed(void **state) {
    (void)state;
    set_checker("");
    put("given/lib/libixbridge.so", "ixbridge-build-record %d@" HEAD MODULE HOST_ROWS "@rest");
    assert_string_equal(choose(HEAD, "").record, HEAD MODULE HOST_ROWS);
    assert_contains(notes(HEAD MODULE, ""), "incomplete: its Python module _native.so is not");
    assert_contains(notes(HEAD "module _other.so\n", ""), "and this build's is _other.so.");
    const char *module = put("given/lib/python3.11/site-packages/ixbridge/_native.so", "");
    assert_string_equal(choose(HEAD MODULE, "").module, module);
    struct prebuilt_choice moved = choose(string_replace(&arena, HEAD MODULE, "t l", "t k"), "");
    assert_true(moved.library && !moved.module);
    set_checker("*--preload*) printf 'finding\\terror\\tc\\t\\tf\\ts\\tno init\\n'; exit 1;;");
    assert_contains(notes(HEAD MODULE, ""), "it does not verify here: no init.");
}

static void a_pass_is_kept_until_an_input_or_an_option_changes(void **state) {
    (void)state;
    const char *needed = put("sdk/libv.so", "1");
    set_checker(
        arena_printf(&arena, "deps*) printf 'library\\tlibv.so\\t%s\\tr\\tb\\n';;", needed));
    put("given", HEAD HOST_ROWS);
    const char *facts = "load\t1\nprovided\tlibcuda*\nneeds-python\t1\npython\t/py\n";
    struct prebuilt_choice choice = choose(HEAD, facts);
    assert_string_equal(short_paths(&choice.notes), "given is reused.");
    assert_string_equal(short_paths(&choice.watched), "given sdk/libv.so");
    assert_contains(take_calls(), "verify --lines --ignore-environment --manifest manifest "
                                  "--forbid-rpath /build --python /py --load --provided libcuda* "
                                  "given\n");
    assert_non_null(choose(HEAD, facts).library);
    assert_null(strstr(take_calls(), "--manifest"));
    put("sdk/libv.so", "22");
    choose(HEAD, facts);
    assert_contains(take_calls(), "--manifest");
    choose(HEAD, "sysroot\t/root\n");
    assert_contains(take_calls(),
                    "--sysroot /root --manifest manifest --forbid-rpath /build given");

    put("other/libv.so", "");
    const char *note = notes(HEAD, arena_printf(&arena, "run-path\t%s\n", at("other")));
    assert_contains(note, "/sdk/libv.so, and this host's is ");
    assert_contains(note, "/other/libv.so. The bridge is built from source.");
    assert_non_null(
        choose(HEAD, arena_printf(&arena, "run-path\t%s\nrun-path\t%s\n", at("other"), at("sdk")))
            .library);
}

static void a_checker_that_fails_in_any_way_is_no_pass(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"*) printf 'finding\\terror\\tbad-file\\t\\tf\\t\\tcut%%3B [sic. \\n'; exit 1;;",
         "is not reused: cut   sic. The bridge"},
        {"*) printf 'finding\\terror\\tbad-file\\t\\tf\\t\\tearly\\n'; printf '%3000000s'; exit "
         "1;;",
         "is not reused: early. The bridge"},
        {"*--manifest*) exit 1;;", "does not verify here: bridgecheck failed, and gave no reason."},
        {"*--manifest*) printf 'finding\\terror\\n'; exit 1;;", "gave no reason."},
        {"*--manifest*) kill -KILL $$;;", "bridgecheck was killed by signal 9"},
        {"deps*) echo no memory >&2; exit 2;;", "bridgecheck exited with status 2: no memory."},
    };
    put("given", HEAD HOST_ROWS);
    assert_contains(notes(HEAD, ""), "bridgecheck could not be started");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_checker(cases[i][0]);
        assert_contains(notes(HEAD, ""), cases[i][1]);
        assert_null(choose(HEAD, "").library);
    }
}

static void a_file_without_a_record_is_described(void **state) {
    (void)state;
    const char *miss = "finding\\terror\\tmissing-export\\t\\tf\\t";
    put("given", "no record");
    set_checker(arena_printf(&arena, "*) printf '%s::ix_gemm\\tm\\nfile\\tf\\tv1\\n';;", miss));
    assert_contains(notes(HEAD, ""), "Its tier: v1. Missing operators: gemm.");
    set_checker(
        arena_printf(&arena, "*) printf '%s::ix_gemm\\tm\\n%spython:norm\\tm\\n';;", miss, miss));
    assert_contains(notes(HEAD, ""), "it has no build record, and none of the operators.");
    put("given", "x@ixbridge._native@y");
    assert_contains(notes(HEAD, ""), "it only leads to an ixbridge package");
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, make_scratch, remove_scratch)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_condition_of_the_build_is_compared),
        IN_SCRATCH(the_record_or_else_the_folder_names_the_architectures),
        IN_SCRATCH(a_prebuilt_may_have_more_providers_and_never_fewer),
        IN_SCRATCH(a_record_that_is_cut_short_never_passes),
        IN_SCRATCH(the_build_for_this_host_is_tried_first_and_each_file_once),
        IN_SCRATCH(nothing_there_is_said_and_the_own_output_is_refused),
        IN_SCRATCH(the_module_is_reused_built_again_or_missed),
        IN_SCRATCH(a_pass_is_kept_until_an_input_or_an_option_changes),
        IN_SCRATCH(a_checker_that_fails_in_any_way_is_no_pass),
        IN_SCRATCH(a_file_without_a_record_is_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
