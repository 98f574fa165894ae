#include "plan/own_sources.h"

#include "common/path.h"
#include "common/textfile.h"
#include "core/profile_text.h"

#include <inttypes.h>

#define CORE_FOLDER "core"
#define CONTRACT CORE_FOLDER "/kernel.h"

enum {
    SOURCE_MAX_BYTES = 16 << 20
};

struct source_walk {
    struct arena *arena;
    const char *folder;
    const struct table *table;
    struct strings files; // from `folder`, in the order in which they were reached
    size_t done;
    uint64_t hash;
};

static const char *file_extension(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && dot != name && *name != '.' ? dot + 1 : "?";
}

static bool is_header_file(const char *name) {
    return string_among(file_extension(name), "h cuh");
}

// gemm.cuh is implemented by gemm.cu and by gemm_kernels.cu.
static bool implements_header(const char *name, const char *header) {
    size_t stem = strcspn(header, ".");
    return is_header_file(header) && strncmp(name, header, stem) == 0 &&
           (name[stem] == '.' || name[stem] == '_');
}

static bool is_candidate_source(const struct table *table, const char *file) {
    for (size_t i = 0; i < table->candidates.count; i++)
        if (string_equal(table->candidates.items[i]->source, file))
            return true;
    return false;
}

// A file that implements no header, such as a CMakeLists.txt, counts for its whole folder.
static void reach_neighbours(struct source_walk *walk, const char *file) {
    const char *folder = path_folder(walk->arena, file);
    struct strings names = {0};
    if (string_equal(folder, CORE_FOLDER) ||
        !path_list(walk->arena, path_join(walk->arena, walk->folder, folder), &names))
        return;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!string_among(file_extension(name), "c cpp cu txt"))
            continue;
        bool has_header = false;
        for (size_t j = 0; j < names.count; j++)
            has_header |= implements_header(name, names.items[j]);
        const char *neighbour = path_join(walk->arena, folder, name);
        if ((!has_header || implements_header(name, path_name(file))) &&
            !is_candidate_source(walk->table, neighbour))
            strings_add_once(walk->arena, &walk->files, neighbour);
    }
}

static const char *read_source(const struct source_walk *walk, const char *file) {
    const char *error = NULL;
    return textfile_read(walk->arena, path_join(walk->arena, walk->folder, file), SOURCE_MAX_BYTES,
                         &error);
}

// An included file lies beside the one that includes it, or is named from the top. One that is in
// neither place is generated, or the toolkit's.
static void reach_included(struct source_walk *walk, const char *file, const char *text) {
    static const char directive[] = "#include \"";
    for (const char *at = text; (at = strstr(at, directive)) != NULL;) {
        at += strlen(directive);
        const char *name = arena_copy(walk->arena, at, strcspn(at, "\"\n"));
        const char *beside = path_join(walk->arena, path_folder(walk->arena, file), name);
        bool is_beside = !strstr(name, "..") && read_source(walk, beside);
        strings_add_once(walk->arena, &walk->files, is_beside ? beside : name);
    }
}

static void hash_text(struct source_walk *walk, const char *text) {
    walk->hash = profile_hash(walk->hash, text, text ? strlen(text) : 0);
}

static void walk_from(struct source_walk *walk, const char *start) {
    strings_add_once(walk->arena, &walk->files, start);
    for (; walk->done < walk->files.count; walk->done++) {
        const char *file = walk->files.items[walk->done];
        const char *text = read_source(walk, file);
        if (!text)
            continue;
        hash_text(walk, file);
        hash_text(walk, text);
        reach_included(walk, file, text);
        reach_neighbours(walk, file);
    }
}

const char *own_sources_digest(struct arena *arena, const char *folder, const struct table *table,
                               const struct table_candidate *candidate, const char *settings) {
    struct arena scratch = {0};
    struct source_walk walk = {.arena = &scratch, .folder = folder, .table = table};
    walk_from(&walk, CONTRACT);
    walk.hash = 0;
    walk_from(&walk, candidate->source);
    const char *parts[] = {candidate->returns, candidate->function, candidate->parameters,
                           strings_join(&scratch, &candidate->readings, " "), settings};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash_text(&walk, parts[i]);
    arena_release(&scratch);
    return arena_printf(arena, "%016" PRIx64, walk.hash);
}
