// What makes the loader refuse a sound object, or weakens the process: marks in its headers, and
// the place where it lies.
#include "judge/checks.h"

#include "common/path.h"

// Releases of glibc 2.x.
enum {
    FIRST_TO_CHECK_X86_LEVEL = 33,
    FIRST_TO_ALIGN_BY_PAGE = 35, // before it, a segment had to agree with its own p_align
    FIRST_TO_REFUSE_EXECUTABLE_STACK = 41,
    SMALLEST_PAGE = 4096
};

// A rule returns a finding with no code if the object passes. Otherwise the finding's message is
// the rest of a sentence, and the caller puts the object's name in front.
typedef struct finding flag_rule(const struct closure *closure, const struct loaded *loaded);

static bool is_dlopened(const struct closure *closure, const struct loaded *loaded) {
    return loaded->stage->kind != STAGE_HOST && closure->target != closure->program;
}

static struct finding rule_relocations(const struct closure *closure, const struct loaded *loaded) {
    const char *form = loaded->library.object->alien_relocations;
    if (!form)
        return (struct finding){0};
    return (struct finding){
        .code = "load-failed",
        .cause = "relocations",
        .message =
            arena_printf(closure->search.arena,
                         "has relocations in %s, which glibc does not apply on this machine", form),
        .hint = "link it without -z rel and --pack-dyn-relocs, or use a build for glibc"};
}

static struct finding rule_nodlopen(const struct closure *closure, const struct loaded *loaded) {
    if (!is_dlopened(closure, loaded) || !(loaded->library.object->flags_1 & DF_1_NOOPEN))
        return (struct finding){0};
    return (struct finding){.code = "load-failed",
                            .cause = "nodlopen",
                            .message = "is marked as not to be opened by dlopen",
                            .hint = "link it without -z nodlopen, or link the program to it"};
}

static struct finding rule_stack(const struct closure *closure, const struct loaded *loaded) {
    bool refused = is_dlopened(closure, loaded) &&
                   closure->search.platform->glibc_minor >= FIRST_TO_REFUSE_EXECUTABLE_STACK;
    if (!loaded->library.object->executable_stack ||
        !(refused || closure_serves_target(closure, loaded)))
        return (struct finding){0};
    return (struct finding){
        .severity = refused ? SEVERITY_ERROR : SEVERITY_WARNING,
        .code = "executable-stack",
        .cause = refused ? "refused" : "requested",
        .message = "asks for an executable stack, which dlopen refuses from glibc 2.41 on",
        .hint = "link it with -Wl,-z,noexecstack"};
}

// An older loader lets the object in, and the first such instruction then kills the process.
static struct finding rule_x86_level(const struct closure *closure, const struct loaded *loaded) {
    const struct platform *platform = closure->search.platform;
    int level = loaded->library.object->x86_level;
    if (!platform->x86_level || level <= platform->x86_level)
        return (struct finding){0};
    bool refused = !platform->glibc_minor || platform->glibc_minor >= FIRST_TO_CHECK_X86_LEVEL;
    return (struct finding){
        .severity = refused ? SEVERITY_ERROR : SEVERITY_WARNING,
        .code = "load-failed",
        .cause = "isa-level",
        .message =
            arena_printf(closure->search.arena,
                         "needs a processor of level x86-64-v%d, and this one is of level %d",
                         level, platform->x86_level),
        .hint = "build it with a lower -march, or give the virtual machine the host's CPU model"};
}

// How a staging folder or a sysroot is mounted here says nothing of the target host.
static struct finding rule_noexec(const struct closure *closure, const struct loaded *loaded) {
    if (!loaded->library.object->on_noexec_mount || closure->system->ignore_environment ||
        closure->search.store->sysroot)
        return (struct finding){0};
    return (struct finding){
        .code = "load-failed",
        .cause = "noexec",
        .message = "lies on a file system that is mounted noexec, so its code cannot be mapped",
        .hint = "move it to another file system; if it is built at run time, set TMPDIR"};
}

static struct finding rule_alignment(const struct closure *closure, const struct loaded *loaded) {
    const struct object *object = loaded->library.object;
    int minor = closure->search.platform->glibc_minor;
    if (!minor || minor >= FIRST_TO_ALIGN_BY_PAGE || loaded == closure->program)
        return (struct finding){0};
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD &&
            (segment->p_align % SMALLEST_PAGE ||
             ((segment->p_vaddr - segment->p_offset) & (segment->p_align - 1))))
            return (struct finding){
                .code = "bad-file",
                .cause = "misaligned",
                .message = arena_printf(closure->search.arena,
                                        "has a segment that does not keep to its alignment of %llu "
                                        "bytes, which glibc refuses before 2.35",
                                        (unsigned long long)segment->p_align),
                .hint = "link it again; if patchelf and strip both changed it, strip first"};
    }
    return (struct finding){0};
}

// On this host, the reader has refused such a file already.
static struct finding rule_page_size(const struct closure *closure, const struct loaded *loaded) {
    const struct object *object = loaded->library.object;
    uint64_t page = closure->search.platform->page_size;
    for (size_t i = 0; page && !object->is_skeleton && i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_vaddr - segment->p_offset) % page)
            return (struct finding){
                .code = "bad-file",
                .cause = "misaligned",
                .message = arena_printf(closure->search.arena,
                                        "has a segment that cannot be mapped with that host's "
                                        "pages of %llu bytes",
                                        (unsigned long long)page),
                .hint =
                    arena_printf(closure->search.arena, "link it with -Wl,-z,max-page-size=%llu",
                                 (unsigned long long)page)};
    }
    return (struct finding){0};
}

// Only within its snapshot does a skeleton stand for the real file.
static struct finding rule_skeleton(const struct closure *closure, const struct loaded *loaded) {
    const struct store *store = closure->search.store;
    const char *path = loaded->library.path;
    if (!loaded->library.object->is_skeleton ||
        (store->snapshot && path_within(path, store->sysroot) &&
         !overlay_find(&store->overlay, store_confine(store, path))))
        return (struct finding){0};
    return (struct finding){
        .code = "bad-file",
        .cause = "skeleton",
        .message = "is a skeleton from a snapshot: it has no code, and cannot be loaded",
        .hint =
            "use the real library; to check against the snapshot, give its folder to --sysroot"};
}

void check_flags(struct report *report, const struct closure *closure) {
    static flag_rule *const rules[] = {rule_relocations, rule_nodlopen, rule_stack,
                                       rule_x86_level,   rule_noexec,   rule_alignment,
                                       rule_page_size,   rule_skeleton};
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        for (size_t r = 0; r < COUNT_OF(rules); r++) {
            struct finding finding = rules[r](closure, loaded);
            if (!finding.code)
                continue;
            finding.file = loaded->library.path;
            finding.subject = path_name(finding.file);
            finding.message =
                arena_printf(closure->search.arena, "%s %s", finding.subject, finding.message);
            report_add(report, &finding);
        }
    }
}
