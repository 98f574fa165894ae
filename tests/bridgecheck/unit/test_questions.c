// The parsing of device flags and architectures. tests/kernels holds it against nvcc and torch.
#include "probe/questions.h"
#include "support/unit.h"

static struct arena arena;

static int release(void **state) {
    (void)state;
    arena_release(&arena);
    return 0;
}

static struct job ask(const char *question, const char *text) {
    struct job job = {.arena = &arena, .answer = {.arena = &arena}};
    question_named(question)(&job, text);
    return job;
}

static void assert_answer(const char *question, const char *text, const char *name,
                          const char *value) {
    struct job job = ask(question, text), wanted = {.arena = &arena, .answer = {.arena = &arena}};
    assert_null(job.refusal);
    question_set(&wanted, name, value);
    assert_contains(text_string(&job.answer), text_string(&wanted.answer));
}

static void an_answer_stays_text(void **state) {
    (void)state;
    struct job job = ask("host-definitions", "-DA=\"${x}\\;y\";;-O2");
    assert_string_equal(text_string(&job.answer),
                        "set(\"answer_flags\" \"-DA=\\\"\\${x}\\\\;y\\\"\" PARENT_SCOPE)\n");
}

static void torchs_architectures_get_cmakes_spelling(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {"8.0 8.6+PTX;8.0,\t9.0a", "80-real;86;90a-real"},
        {"Ampere+Tegra Ampere+PTX", "87-real;80-real;86"},
        {"Blackwell native ivcore11", "100-real;120;native;ivcore11"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_answer("torch-architectures", cases[i][0], "architectures", cases[i][1]);
    static const char *const wrong[] = {"8", "8.", "8.60", "sm_80", "ivcore", "8.6+ptx"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_contains(ask("torch-architectures", wrong[i]).refusal,
                        arena_printf(&arena, "'%s' is no architecture", wrong[i]));
}

static void nvccs_architectures_give_machine_code_and_ptx(void **state) {
    (void)state;
    const char *request = "sm_80, 86-real;90a-virtual";
    assert_answer("nvcc-architectures", request, "request", "80;86-real;90a-virtual");
    assert_answer("nvcc-architectures", request, "names", "sm_80;sm_86");
    assert_answer("nvcc-architectures", request, "reason", "");
    assert_answer("nvcc-architectures", request, "flags",
                  "-gencode=arch=compute_80,code=sm_80;-gencode=arch=compute_80,code=compute_80;"
                  "-gencode=arch=compute_86,code=sm_86;-gencode=arch=compute_90a,code=compute_90a");
    assert_answer("nvcc-architectures", "", "names", "ptx");
    assert_answer("nvcc-architectures", "all-major", "flags", "-arch=all-major");
    assert_answer("nvcc-architectures", "ivcore10;80", "reason",
                  "ivcore10 was asked for, but nvcc takes names such as sm_80.");
}

static void device_sources_get_only_some_of_the_hosts_flags(void **state) {
    (void)state;
    assert_answer("host-definitions", "-O2;-D;A=1;-UB;-I;/i;-D;_FORTIFY_SOURCE=2;-Wall;-D", "flags",
                  "-DA=1;-UB;-I/i");
    const char *flags = "-g;-g0;-flto;-Wp,-DX,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3;-g;"
                        "-ffile-prefix-map=/a b,c=.";
    assert_answer("host-hardening", flags, "flags",
                  "-g;-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=3;-ffile-prefix-map=/a b,c=.");
    assert_answer("host-hardening", "-ffile-prefix-map=/a b,c=.", "flags_for_nvcc",
                  "-ffile-prefix-map=/a\\\\ b\\\\,c=.");
    assert_answer("host-warnings", "$<$<X>:-a;-Wall;-b>;-DA=1<2;-Werror;-Wl,x", "flags",
                  "$<$<X>:-a;-Wall;-b>;-DA=1<2;$<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:-Werror>;-Wl,x");
}

static void relocatable_code_and_a_standard_are_noticed_in_each_spelling(void **state) {
    (void)state;
    static const char *const relocatable[] = {"-a;-dc", "-rdc;true;-a", "-dc;-rdc=true;-a",
                                              "-a;--relocatable-device-code;true"};
    for (size_t i = 0; i < COUNT_OF(relocatable); i++) {
        assert_answer("device-options", relocatable[i], "flags", "-a");
        assert_answer("device-options", relocatable[i], "relocatable", "TRUE");
    }
    assert_answer("device-options", "-rdc;false;-rdc", "relocatable", "FALSE");
    assert_answer("device-options", "--std;c++20", "names_standard", "TRUE");
    assert_answer("device-options", "-std=c++20;-a", "names_standard", "TRUE");
    assert_answer("device-options", "-stdlib=libc++", "names_standard", "FALSE");
}

static void nvccs_plan_names_its_library_folders(void **state) {
    (void)state;
    assert_answer("nvcc-library-folders",
                  "#$ TOP=/c u/bin/..\n#$ LIBRARIES= \"-L/c u/stubs\" \"-L/c u/l\"\n", "folders",
                  "/c u/stubs;/c u/l;/c u/bin/../lib64;/c u/bin/../lib");
    assert_answer("nvcc-library-folders", "", "folders", "");
}

static void pybind11_tags_are_unknown_if_the_import_fails(void **state) {
    (void)state;
    assert_answer("pybind11-tags", "/torch;false", "known", "FALSE");
    assert_answer("pybind11-tags", "/torch;true", "known", "FALSE");
    assert_answer("pybind11-tags", "/torch", "tags", "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_stays_text),
        cmocka_unit_test(torchs_architectures_get_cmakes_spelling),
        cmocka_unit_test(nvccs_architectures_give_machine_code_and_ptx),
        cmocka_unit_test(device_sources_get_only_some_of_the_hosts_flags),
        cmocka_unit_test(relocatable_code_and_a_standard_are_noticed_in_each_spelling),
        cmocka_unit_test(nvccs_plan_names_its_library_folders),
        cmocka_unit_test(pybind11_tags_are_unknown_if_the_import_fails),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
