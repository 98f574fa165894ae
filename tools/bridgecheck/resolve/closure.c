#include "resolve/closure.h"

#include "common/path.h"
#include "names/lore.h"
#include "read/skeleton.h"
#include "resolve/extension.h"
#include "resolve/python.h"

// A library that only an option such as -L leads to may look for its own libraries anywhere.
static bool is_on_target(const struct search *search, const struct loaded *loaded) {
    return search->store->overlay.members.count && loaded->library.path && loaded->library.object &&
           !target_lacks(search->store, loaded->library.path, true);
}

static void plan_search(struct closure *closure, struct loaded *loaded) {
    const struct search *search = &closure->search;
    const struct object *object = loaded->library.object;
    const struct loaded *ancestor = loaded->loader ? loaded->loader : closure->program;
    struct place how = {.rule = RULE_RPATH,
                        .owner = loaded->library.path,
                        .on_target = is_on_target(search, loaded)};
    search_add_path_list(search, &loaded->inherited, object->rpath, loaded->origin, how);
    if (ancestor)
        search_add_places(search, &loaded->inherited, &ancestor->inherited);

    struct places *places = &loaded->places;
    if (!object->runpath)
        search_add_places(search, places, &loaded->inherited);
    search_add_places(search, places, &closure->environment);
    how.rule = RULE_RUNPATH;
    search_add_path_list(search, places, object->runpath, loaded->origin, how);
    LIST_PUSH(search->arena, places, (struct place){.rule = RULE_CACHE});
    const struct strings *defaults = &search->platform->default_folders;
    for (size_t i = 0; !(object->flags_1 & DF_1_NODEFLIB) && i < defaults->count; i++)
        search_add_folder(search, places, defaults->items[i], (struct place){.rule = RULE_DEFAULT});
}

static struct stage *current_stage(const struct closure *closure) {
    return closure->stages.items[closure->stages.count - 1];
}

// A program's $ORIGIN has its links followed. A library's is the folder that it was found in.
static const char *origin_of(const struct search *search, struct library library, bool program) {
    const char *real = program ? store_real_path(search->store, library.path) : NULL;
    return path_folder(search->arena, real ? real : path_absolute(search->arena, library.path));
}

// A file that is loaded already, under whatever name, is not loaded again.
static struct loaded *load(struct closure *closure, const struct sighting *sighting,
                           const struct loaded *loader) {
    struct arena *arena = closure->search.arena;
    const struct object *object = sighting->library.object;
    const char *identity = arena_printf(arena, "%p", (const void *)object);
    struct loaded *loaded = map_get(&closure->by_object, identity);
    if (loaded)
        return loaded;
    loaded = ARENA_NEW(arena, struct loaded, 1);
    *loaded = (struct loaded){
        .library = sighting->library,
        .index = closure->objects.count,
        .origin = origin_of(&closure->search, sighting->library, object->is_program),
        .place = sighting->place,
        .loader = loader,
        .member = store_member(closure->search.store, sighting->library.path),
        .stage = current_stage(closure)};
    LIST_PUSH(arena, &closure->objects, loaded);
    map_add(arena, &closure->by_object, identity, loaded);
    if (strchr(loaded->library.path, '/')) // a bare name on the command line stands for ./name
        map_add(arena, &closure->by_name, loaded->library.path, loaded);
    if (object->soname)
        map_add(arena, &closure->by_name, object->soname, loaded);
    plan_search(closure, loaded);
    return loaded;
}

static const char *refusal_of(const struct object *object) {
    if (object->defect.cause)
        return object->defect.detail;
    return object->is_program ? "is a program, not a shared library" : NULL;
}

// When its global dependencies do not load, torch opens CUDA's libraries by path and tries again.
// They then answer to their SONAMEs, ahead of any search.
static struct sighting search_need(struct closure *closure, const struct loaded *by,
                                   const char *name) {
    const struct search *search = &closure->search;
    if (strchr(name, '/'))
        return search_needed_path(search, name, is_on_target(search, by));
    struct sighting sighting = {0};
    if (closure->wheels.count && lore_library_has(name, LORE_TORCH_PRELOADS))
        sighting = search_places(search, &closure->wheels, name, false);
    bool no_defaults = by->library.object && (by->library.object->flags_1 & DF_1_NODEFLIB);
    if (!sighting.library.object)
        sighting = search_places(search, &by->places, name, no_defaults);
    const struct stage *stage = current_stage(closure);
    if (sighting.library.object || stage->kind != STAGE_TORCH || !stage->own.count ||
        stage->own.items[0]->library.path != closure->torch.global_dependencies)
        return sighting;
    struct strings folders = torch_wheel_folders(search->store, &closure->torch);
    for (size_t i = 0; i < folders.count; i++)
        search_add_folder(search, &closure->wheels, folders.items[i],
                          (struct place){.rule = RULE_TORCH});
    struct sighting preloaded = search_places(search, &closure->wheels, name, false);
    return preloaded.library.object ? preloaded : sighting;
}

static struct need satisfy(struct closure *closure, const struct loaded *by, const char *name) {
    const struct search *search = &closure->search;
    struct need need = {.name = name, .by = by};
    if (strpbrk(name, "$/"))
        name = search_expand(search, name, by->origin);
    if ((need.found = map_get(&closure->by_name, name))) {
        need.sighting =
            (struct sighting){.library = need.found->library, .place = need.found->place};
        map_add(search->arena, &closure->by_opened_name, name, need.found);
        return need;
    }
    need.sighting = search_need(closure, by, name);
    if (!need.sighting.library.object && need.sighting.left_behind &&
        system_provides(closure->system, need.name))
        need.sighting = search_file(search, need.sighting.left_behind);
    const struct object *sighted = need.sighting.library.object;
    if ((!sighted || string_equal(sighted->defect.cause, SKELETON_LEFT_OUT)) &&
        system_provides(closure->system, need.name)) {
        need.sighting.library = (struct library){0};
        need.sighting.place = (struct place){.rule = RULE_PROVIDED};
    } else if (sighted && !(need.refusal = refusal_of(sighted))) {
        need.found = load(closure, &need.sighting, by->library.object ? by : NULL);
        map_add(search->arena, &closure->by_name, name, need.found);
        map_add(search->arena, &closure->by_opened_name, name, need.found);
    }
    return need;
}

static void enter_scope(struct closure *closure, struct loaded *loaded) {
    struct stage *stage = current_stage(closure);
    if (loaded && loaded->in_scope != stage) {
        loaded->in_scope = stage;
        LIST_PUSH(closure->search.arena, &stage->own, loaded);
    }
}

static void satisfy_all(struct closure *closure, struct loaded *by, const struct strings *names) {
    for (size_t i = 0; i < names->count; i++) {
        struct need need = satisfy(closure, by, names->items[i]);
        LIST_PUSH(closure->search.arena, &by->needs, need);
    }
}

static void begin_stage(struct closure *closure, enum stage_kind kind) {
    struct stage *stage = ARENA_NEW(closure->search.arena, struct stage, 1);
    stage->kind = kind;
    LIST_PUSH(closure->search.arena, &closure->stages, stage);
}

static void finish_stage(struct closure *closure, bool global) {
    struct arena *arena = closure->search.arena;
    struct stage *stage = current_stage(closure);
    for (size_t i = 0; i < closure->global.count; i++)
        LIST_PUSH(arena, &stage->lookup, closure->global.items[i]);
    for (size_t i = 0; i < stage->own.count; i++) {
        struct loaded *loaded = stage->own.items[i];
        if (loaded->stage == stage) {
            satisfy_all(closure, loaded, &loaded->library.object->filtees);
            satisfy_all(closure, loaded, &loaded->library.object->needed);
        }
        for (size_t n = 0; n < loaded->needs.count; n++)
            enter_scope(closure, loaded->needs.items[n].found);
        if (loaded->global)
            continue;
        LIST_PUSH(arena, &stage->lookup, loaded);
        if ((loaded->global = global))
            LIST_PUSH(arena, &closure->global, loaded);
    }
}

static struct loaded *open_root(struct closure *closure, struct library library, enum rule rule) {
    struct loaded *root =
        load(closure, &(struct sighting){.library = library, .place.rule = rule}, NULL);
    enter_scope(closure, root);
    return root;
}

// Opens a name as the program would. The program is a plain C one unless a real one is known.
static struct need open_by_name(struct closure *closure, const char *name) {
    struct loaded *caller = ARENA_NEW(closure->search.arena, struct loaded, 1);
    caller->library.object = ARENA_NEW(closure->search.arena, struct object, 1);
    plan_search(closure, caller);
    caller->library = (struct library){"the program", NULL};
    struct need need = satisfy(closure, closure->program ? closure->program : caller, name);
    enter_scope(closure, need.found);
    return need;
}

// The loader only warns of a name here that it cannot load.
static void open_listed(struct closure *closure, const char *list, const char *separators) {
    struct strings names = strings_split(closure->search.arena, list ? list : "", separators);
    for (size_t i = 0; i < names.count; i++) {
        struct loaded *found = *names.items[i] ? open_by_name(closure, names.items[i]).found : NULL;
        if (found)
            found->preloaded = true;
    }
}

// Each comment that glibc blanks shortens the stretch in which it looks for the next one, by that
// comment's end. So a later comment can survive, and its words are then opened.
static const char *without_comments(struct arena *arena, const char *text) {
    char *copy = arena_string(arena, text);
    size_t reach = strlen(copy);
    for (char *at; (at = memchr(copy, '#', reach));)
        for (reach -= (size_t)(at - copy); reach && *at != '\n'; reach--)
            *at++ = ' ';
    return copy;
}

static void start_program(struct closure *closure, struct library program, enum stage_kind kind) {
    const struct search *search = &closure->search;
    begin_stage(closure, kind);
    const char *origin = program.object ? origin_of(search, program, true) : NULL;
    for (size_t i = 0; i < closure->system->library_folders.count; i++)
        search_add_folder(search, &closure->environment, closure->system->library_folders.items[i],
                          (struct place){.rule = RULE_OPTION});
    search_add_path_list(search, &closure->environment,
                         system_variable(closure->system, "LD_LIBRARY_PATH"), origin,
                         (struct place){.rule = RULE_ENVIRONMENT});
    if (program.object)
        closure->program =
            open_root(closure, program, kind == STAGE_HOST ? RULE_PYTHON : RULE_PATH);

    open_listed(closure, system_variable(closure->system, "LD_PRELOAD"), " :");
    if (!closure->system->ignore_environment) {
        const char *text =
            store_text(search->store, store_rooted(search->store, "/etc/ld.so.preload"));
        open_listed(closure, without_comments(search->arena, text), " \t\n:");
    }
    if (!program.object)
        open_by_name(closure, "libc.so.6");
}

static void open_first(struct closure *closure, const char *path, enum stage_kind kind) {
    struct need need = {.name = path, .sighting = search_file(&closure->search, path)};
    if (!need.sighting.library.object && !strchr(path, '/'))
        need = open_by_name(closure, path);
    else if (need.sighting.library.object &&
             !(need.refusal = refusal_of(need.sighting.library.object)))
        need.found = open_root(closure, need.sighting.library,
                               kind == STAGE_TORCH ? RULE_TORCH : RULE_PRELOAD);
    if (!need.found)
        LIST_PUSH(closure->search.arena, &closure->failed_preloads, need);
}

static void open_stage(struct closure *closure, const char *path, enum stage_kind kind,
                       bool global) {
    begin_stage(closure, kind);
    open_first(closure, path, kind);
    finish_stage(closure, global);
}

static void run_program(struct closure *closure, struct library target) {
    start_program(closure, target, STAGE_TARGET);
    closure->target = closure->objects.items[0];
    for (size_t i = 0; i < closure->system->preloads.count; i++)
        open_first(closure, closure->system->preloads.items[i], STAGE_PRELOAD);
    finish_stage(closure, true);
}

static void open_library(struct closure *closure, struct library target,
                         const struct torch_files *torch) {
    const struct system *system = closure->system;
    struct library host = system->python ? system->python->program : system->host;
    bool fits = host.object && machine_equal(host.object->machine, target.object->machine);
    start_program(closure, fits ? host : (struct library){0}, STAGE_HOST);
    finish_stage(closure, true);
    if (torch) {
        closure->torch = *torch;
        if (torch->global_dependencies)
            open_stage(closure, torch->global_dependencies, STAGE_TORCH, true);
        open_stage(closure, torch->extension, STAGE_TORCH, false);
    }
    for (size_t i = 0; i < system->preloads.count; i++)
        open_stage(closure, system->preloads.items[i], STAGE_PRELOAD, true);
    begin_stage(closure, STAGE_TARGET);
    closure->target = open_root(closure, target, RULE_PATH);
    finish_stage(closure, false);
}

static struct closure *build(struct arena *arena, struct system *system, struct library target,
                             const struct torch_files *torch) {
    struct closure *closure = ARENA_NEW(arena, struct closure, 1);
    closure->system = system;
    closure->search =
        (struct search){arena, system->store, system_platform(system, target.object->machine)};
    if (target.object->is_program)
        run_program(closure, target);
    else
        open_library(closure, target, torch);
    return closure;
}

static bool lacks_torch(const struct closure *closure) {
    for (size_t i = 0; i < closure->objects.count; i++) {
        for (size_t n = 0; n < closure->objects.items[i]->needs.count; n++) {
            const struct need *need = &closure->objects.items[i]->needs.items[n];
            if (!need->found && lore_library_has(need->name, LORE_TORCH))
                return true;
        }
    }
    return false;
}

struct closure *closure_build(struct arena *arena, struct system *system, struct library target) {
    struct closure *plain = build(arena, system, target, NULL);
    if (target.object->is_program || !closure_needs_torch(plain))
        return plain;
    struct torch_files torch = {0};
    bool hosted = lacks_torch(plain) || extension_is_meant(target);
    return torch_find(system, target, hosted, &torch) ? build(arena, system, target, &torch)
                                                      : plain;
}
