#include "judge/policy.h"

#define SYMBOL_CAUSES                                                                              \
    "string-abi optional-type signature namespace linkage version hidden imported not-linked "     \
    "shadowed absent standard-library inline-namespace mangling"

static const struct {
    const char *code, *causes;
} kinds[] = {
    {"other-torch", "symbols libraries"},
    {"undefined-symbol",
     SYMBOL_CAUSES " no-rtti key-function newer-libc device-link free-threaded host"},
    {"missing-export", SYMBOL_CAUSES},
    {"unexpected-export", "forbidden"},
    {"needed-library", "absent forbidden"},
    {"version-ceiling", "above"},
    {"missing-library", "runpath symlink wrong-arch other-libc absent"},
    {"missing-version", "absent newer-libc shadowed unversioned not-linked packed-relocations"},
    {"bad-file", "empty truncated lfs-pointer linker-script not-elf misaligned corrupt broken-link "
                 "skeleton left-out"},
    {"module-init",
     "name python-version free-threaded wrong-arch suffix stable-abi " SYMBOL_CAUSES},
    {"static-tls", "too-large alignment may-fit"},
    {"load-failed",
     "error crash exit timeout nodlopen relocations ifunc isa-level noexec sanitizer wrong-arch"},
    {"import-failed", "error crash exit timeout"},
    {"unsafe-rpath", "forbidden stubs empty relative writable"},
    {"absolute-needed", "forbidden absolute relative"},
    {"executable-stack", "refused requested"},
    {"stub-library", "rpath option environment runpath cache default path preload torch"},
    {"copy-relocation", "protected size"},
    {"interposed-symbol", "own linked"},
    {"duplicate-runtime", "openmp libstdc++"},
    {"device-arch", "other unknown"},
    {"skipped", "attributes unreadable provided foreign python program bad-file static host "
                "ceiling empty package snapshot left-out"},
    {"assumed", "provided python local"},
};

static const char *flaw_of_kind(struct arena *arena, const char *kind) {
    const char *slash = strchr(kind, '/');
    const char *code = slash ? arena_copy(arena, kind, (size_t)(slash - kind)) : kind;
    struct strings codes = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        strings_add(arena, &codes, kinds[i].code);
        if (!string_equal(code, kinds[i].code))
            continue;
        if (!slash || (!strchr(slash, ' ') && string_among(slash + 1, kinds[i].causes)))
            return NULL;
        return arena_printf(arena, "%s has no cause '%s'; it has: %s", code, slash + 1,
                            kinds[i].causes);
    }
    return arena_printf(arena, "there is no code '%s'; there are: %s", code,
                        strings_join(arena, &codes, " "));
}

const char *policy_flaw(struct arena *arena, const struct policy *policy) {
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < policy->errors.count; i++) {
        const char *kind = policy->errors.items[i];
        flaw = strings_contain(&policy->ignored, kind)
                   ? arena_printf(arena, "%s is given to both --error and --ignore", kind)
                   : flaw_of_kind(arena, kind);
    }
    for (size_t i = 0; !flaw && i < policy->ignored.count; i++)
        flaw = flaw_of_kind(arena, policy->ignored.items[i]);
    return flaw;
}

// 2 if the list names the code with this cause, 1 if it names the code alone, else 0.
static int closest_match(const struct strings *list, const char *code, const char *cause) {
    int best = 0;
    for (size_t i = 0; i < list->count && best < 2; i++) {
        if (!string_starts(list->items[i], code))
            continue;
        const char *rest = list->items[i] + strlen(code);
        if (!*rest)
            best = 1;
        else if (*rest == '/' && string_equal(rest + 1, cause))
            best = 2;
    }
    return best;
}

enum ruling policy_rule(const struct policy *policy, const char *code, const char *cause) {
    int error = closest_match(&policy->errors, code, cause);
    int ignore = closest_match(&policy->ignored, code, cause);
    return error > ignore ? RULING_ERROR : ignore ? RULING_IGNORE : RULING_NONE;
}
