#include "judge/policy.h"

#define SYMBOL_CAUSES                                                                              \
    "string-abi optional-type signature namespace linkage version hidden imported not-linked "     \
    "shadowed absent standard-library inline-namespace mangling"

struct kind {
    const char *code, *causes, *summary;
};

static const struct kind finding_kinds[] = {
    {"other-torch", "symbols libraries", "The file was built for another torch"},
    {"undefined-symbol",
     SYMBOL_CAUSES " no-rtti key-function newer-libc device-link free-threaded host",
     "No library defines a symbol that the file uses"},
    {"missing-export", SYMBOL_CAUSES, "The file lacks an export that its manifest asks for"},
    {"unexpected-export", "forbidden", "The file has an export that its manifest forbids"},
    {"needed-library", "absent forbidden", "The file's libraries are not those of its manifest"},
    {"version-ceiling", "above manylinux", "The file needs a newer system than it may"},
    {"missing-library",
     "runpath symlink wrong-arch other-libc ldconfig build-tree manylinux absent",
     "A library that the file needs is not found"},
    {"missing-version", "absent newer-libc shadowed unversioned not-linked packed-relocations",
     "A library lacks a symbol version that the file needs"},
    {"bad-file",
     "empty truncated lfs-pointer linker-script not-elf misaligned corrupt broken-link "
     "skeleton left-out",
     "The file is no library that can be loaded"},
    {"module-init", "name python-version free-threaded wrong-arch suffix stable-abi " SYMBOL_CAUSES,
     "Python would not take the module or wheel"},
    {"static-tls", "too-large alignment may-fit",
     "Thread-local data may not fit the loader's reserve"},
    {"load-failed",
     "error crash exit timeout nodlopen relocations ifunc isa-level noexec sanitizer wrong-arch",
     "The file does not load"},
    {"import-failed", "error crash exit timeout", "The module does not import"},
    {"unsafe-rpath", "forbidden stubs empty relative writable",
     "A run path leads where it should not"},
    {"absolute-needed", "forbidden absolute relative", "A library is needed by its path"},
    {"executable-stack", "refused requested", "The file asks for an executable stack"},
    {"stub-library", "rpath option environment runpath cache default path preload torch",
     "A link-time stub would be loaded"},
    {"copy-relocation", "protected size",
     "A program's copy of a variable does not fit its library"},
    {"interposed-symbol", "own linked", "A call goes to another library's function of that name"},
    {"duplicate-runtime", "openmp libstdc++", "Two copies of one runtime would be loaded"},
    {"device-arch", "other unknown none", "There is no device code for the card"},
    {"skipped",
     "attributes unreadable provided foreign python program bad-file static host "
     "ceiling empty package snapshot left-out tags old-release ignored",
     "Something was not checked"},
    {"assumed", "provided python local old-release", "Something was taken on trust"},
    {0},
};

static const struct kind change_kinds[] = {
    {"removed", "symbol", NULL},
    {"changed", "soname library folder file-name machine type size default-version " SYMBOL_CAUSES,
     NULL},
    {"moved", "moved", NULL},
    {"added", "symbol", NULL},
    {"bad-file", "empty truncated lfs-pointer linker-script not-elf misaligned corrupt broken-link",
     NULL},
    {"skipped", "unreadable empty package left-out", NULL},
    {0},
};

const char *policy_summary(const char *code) {
    const struct kind *kind = finding_kinds;
    while (kind->code && !string_equal(kind->code, code))
        kind++;
    return kind->summary;
}

static const char *flaw_of_kind(struct arena *arena, const struct kind *kinds, const char *given) {
    const char *slash = strchr(given, '/');
    const char *code = slash ? arena_copy(arena, given, (size_t)(slash - given)) : given;
    struct strings codes = {0};
    for (const struct kind *kind = kinds; kind->code; kind++) {
        strings_add(arena, &codes, kind->code);
        if (!string_equal(code, kind->code))
            continue;
        if (!slash || (!strchr(slash, ' ') && string_among(slash + 1, kind->causes)))
            return NULL;
        return arena_printf(arena, "%s has no cause '%s'; it has: %s", code, slash + 1,
                            kind->causes);
    }
    return arena_printf(arena, "there is no code '%s'; there are: %s", code,
                        strings_join(arena, &codes, " "));
}

const char *policy_flaw(struct arena *arena, const struct policy *policy) {
    const struct kind *kinds = policy->of_diff ? change_kinds : finding_kinds;
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < policy->errors.count; i++) {
        const char *kind = policy->errors.items[i];
        flaw = strings_contain(&policy->ignored, kind)
                   ? arena_printf(arena, "%s is given to both --error and --ignore", kind)
                   : flaw_of_kind(arena, kinds, kind);
    }
    for (size_t i = 0; !flaw && i < policy->ignored.count; i++)
        flaw = flaw_of_kind(arena, kinds, policy->ignored.items[i]);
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
