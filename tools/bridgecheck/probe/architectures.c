// The spellings of NVIDIA's architectures: torch's, CMake's and nvcc's.
#include "probe/questions.h"

#include "probe/pattern.h"

// A name comes before any shorter name that it starts with.
static const char *const torch_families[][2] = {
    {"Kepler+Tesla", "3.7"},     {"Kepler", "3.5+PTX"},
    {"Maxwell+Tegra", "5.3"},    {"Maxwell", "5.0,5.2+PTX"},
    {"Pascal", "6.0,6.1+PTX"},   {"Volta+Tegra", "7.2"},
    {"Volta", "7.0+PTX"},        {"Turing", "7.5+PTX"},
    {"Ampere+Tegra", "8.7"},     {"Ampere", "8.0,8.6+PTX"},
    {"Ada", "8.9+PTX"},          {"Hopper", "9.0+PTX"},
    {"Blackwell+Tegra", "10.1"}, {"Blackwell", "10.0,12.0+PTX"},
};

// To torch, 8.6 is machine code alone, and 8.6+PTX is both kinds.
void answer_torch_architectures(struct job *job, const char *text) {
    struct arena *arena = job->arena;
    const char *spelled = text;
    for (size_t i = 0; i < COUNT_OF(torch_families); i++)
        spelled = string_replace(arena, spelled, torch_families[i][0], torch_families[i][1]);
    struct strings words = strings_words(arena, spelled, ";, \t"), architectures = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (pattern_matches(word, "^[0-9]+[.][0-9][a-z]?([+]PTX)*$"))
            word = arena_printf(arena, "%s%s", pattern_replace(arena, word, "[.]|[+]PTX", ""),
                                string_ends(word, "+PTX") ? "" : "-real");
        else if (!pattern_matches(word, "^(ivcore[0-9]+|native)$"))
            job_refuse(job,
                       "TORCH_CUDA_ARCH_LIST is '%s', and '%s' is no architecture. Write "
                       "such as 8.0, 8.6+PTX, Ampere or ivcore11.",
                       text, word);
        strings_add_once(arena, &architectures, word);
    }
    question_set_list(job, "architectures", &architectures);
}

static const char *gencode_flag(struct arena *arena, const char *number, const char *kind) {
    return arena_printf(arena, "-gencode=arch=compute_%s,code=%s_%s", number, kind, number);
}

// A number gives machine code, and PTX for newer cards. With no number, nvcc's own default is PTX
// that the driver compiles for whichever card it finds.
void answer_nvcc_architectures(struct job *job, const char *text) {
    struct arena *arena = job->arena;
    struct strings request = strings_words(arena, text, ";, "), names = {0}, flags = {0};
    const char *reason = "";
    for (size_t i = 0; i < request.count; i++) {
        if (string_starts(request.items[i], "sm_"))
            request.items[i] += strlen("sm_");
        const char *word = request.items[i];
        const char *number = pattern_group(arena, word, "^([0-9]+[a-z]?)(-real|-virtual)?$", 1);
        if (string_among(word, "native all all-major"))
            strings_add(arena, &flags, arena_printf(arena, "-arch=%s", word));
        else if (!number)
            reason =
                arena_printf(arena, "%s was asked for, but nvcc takes names such as sm_80.", word);
        if (number && !string_ends(word, "-virtual")) {
            strings_add(arena, &names, arena_printf(arena, "sm_%s", number));
            strings_add(arena, &flags, gencode_flag(arena, number, "sm"));
        }
        if (number && !string_ends(word, "-real"))
            strings_add(arena, &flags, gencode_flag(arena, number, "compute"));
    }
    if (names.count == 0)
        strings_add(arena, &names, "ptx");
    question_set_list(job, "request", &request);
    question_set_list(job, "names", &names);
    question_set_list(job, "flags", &flags);
    question_set(job, "reason", reason);
}
