// The file against the manifest: what must be exported, what must not, and the tier reached.
#include "judge/checks.h"

#include "common/path.h"
#include "judge/miss.h"
#include "names/demangle.h"
#include "names/globs.h"
#include "read/symbol.h"

#include <fnmatch.h>

enum rank {
    RANK_NONE,
    RANK_EVERYTHING,
    RANK_GLOB,
    RANK_NAME
};

enum outcome {
    OUTCOME_MET,
    OUTCOME_FAILED,
    OUTCOME_UNCHECKED
};

struct audit {
    struct report *report; // NULL above the tier that is asked for
    struct arena *arena;
    struct library file;
    const struct map *attributes;
    unsigned char *listed; // for each symbol, the rank of the best entry that wants it
    size_t misses;
};

static enum rank rank_of(const struct entry *entry) {
    if (!entry_is_glob(entry))
        return RANK_NAME;
    return string_equal(entry->name, "*") ? RANK_EVERYTHING : RANK_GLOB;
}

// A listed name is spared by a forbidding glob, and anything listed by a lone *. In a version
// script a global glob also beats a local one.
static bool is_spared(const struct entry *forbidding, enum rank listed) {
    enum rank rank = rank_of(forbidding);
    if (rank == RANK_GLOB)
        return listed >= (forbidding->from_script ? RANK_GLOB : RANK_NAME);
    return rank == RANK_EVERYTHING && listed != RANK_NONE;
}

static void report_export(const struct audit *audit, const struct entry *entry,
                          struct finding finding) {
    finding.code = entry->forbidden ? "unexpected-export" : "missing-export";
    finding.file = audit->file.path;
    report_add(audit->report, &finding);
}

static enum outcome audit_attribute(const struct audit *audit, const struct entry *entry) {
    if (!audit->attributes)
        return OUTCOME_UNCHECKED;
    if ((map_get(audit->attributes, entry->attribute) != NULL) != entry->forbidden)
        return OUTCOME_MET;
    const char *name = arena_printf(audit->arena, "python:%s", entry->attribute);
    const char *reason = entry->forbidden ? "the imported module has such an attribute"
                                          : "the imported module has no such attribute";
    if (audit->report)
        report_export(
            audit, entry,
            (struct finding){.cause = entry->forbidden ? "forbidden" : "absent",
                             .subject = name,
                             .message = arena_printf(audit->arena, "%s: %s", name, reason),
                             .hint = "change the module's bindings, or the manifest",
                             .wanted = name,
                             .reason = reason});
    return OUTCOME_FAILED;
}

static enum outcome audit_forbidden(const struct audit *audit, const struct entry *entry,
                                    struct matches found) {
    enum outcome outcome = OUTCOME_MET;
    const char *reason = arena_printf(audit->arena, "the entry %s forbids it", entry->text);
    for (size_t i = 0; i < found.count; i++) {
        if (is_spared(entry, audit->listed[found.items[i]]))
            continue;
        outcome = OUTCOME_FAILED;
        if (!audit->report)
            break;
        const char *name = symbol_name(audit->file.object, found.items[i]);
        const char *readable = demangle(audit->arena, name);
        report_export(
            audit, entry,
            (struct finding){
                .cause = "forbidden",
                .subject = name,
                .message = arena_printf(audit->arena, "%s is exported, but %s", readable, reason),
                .hint = "make it static or hidden, or link with a version script",
                .wanted = readable,
                .reason = reason});
    }
    return outcome;
}

static enum outcome audit_needed(const struct audit *audit, const struct entry *entry) {
    const struct strings *needed = &audit->file.object->needed;
    const char *match = NULL;
    for (size_t i = 0; !match && i < needed->count; i++)
        if (fnmatch(entry->name, needed->items[i], 0) == 0 ||
            fnmatch(entry->name, path_name(needed->items[i]), 0) == 0)
            match = needed->items[i];
    if ((match != NULL) != entry->forbidden)
        return OUTCOME_MET;
    struct finding finding = {.code = "needed-library", .file = audit->file.path};
    if (match) {
        finding.cause = "forbidden";
        finding.subject = match;
        finding.message = arena_printf(audit->arena, "it needs %s, which the entry %s forbids",
                                       match, entry->text);
        finding.hint = "take that library off the link line, or link with -Wl,--as-needed";
    } else {
        finding.cause = "absent";
        finding.subject = entry->name;
        finding.message = arena_printf(
            audit->arena, "it does not name %s in DT_NEEDED, which has %s", entry->name,
            needed->count ? strings_join(audit->arena, needed, ", ") : "no library");
        finding.hint =
            "link it with that library, after -Wl,--no-as-needed if it calls nothing there";
    }
    if (audit->report)
        report_add(audit->report, &finding);
    return OUTCOME_FAILED;
}

static enum outcome audit_entry(struct audit *audit, const struct entry *entry,
                                struct matches found) {
    if (entry->kind == ENTRY_NEEDED)
        return audit_needed(audit, entry);
    if (entry->attribute && (audit->attributes || entry->kind == ENTRY_ATTRIBUTE))
        return audit_attribute(audit, entry);
    if (entry->forbidden)
        return audit_forbidden(audit, entry, found);
    bool exported = found.count > 0;
    if (!exported && audit->report) {
        struct libraries alone = {&audit->file, 1, 1};
        struct near_miss miss = miss_explain_export(audit->arena, entry, &alone,
                                                    audit->misses++ < MISS_MAX_SUGGESTIONS);
        report_export(audit, entry, miss_finding(audit->arena, entry, "is not exported", &miss));
    }
    return exported ? OUTCOME_MET : OUTCOME_FAILED;
}

static void mark_listed(struct audit *audit, const struct entry *entry, struct matches found) {
    for (size_t m = 0; m < found.count; m++)
        if (audit->listed[found.items[m]] < rank_of(entry))
            audit->listed[found.items[m]] = (unsigned char)rank_of(entry);
    if (entry->kind == ENTRY_SYMBOL) // with its older versions
        for (uint32_t s = 0; (s = symbol_next_named(audit->file.object, entry->name, s));)
            audit->listed[s] = RANK_NAME;
}

// Returns each entry's exports, and marks those that are wanted.
static const struct matches *match_entries(struct audit *audit, const struct manifest *manifest) {
    struct arena *arena = audit->arena;
    struct object *object = audit->file.object;
    size_t count = manifest->entries.count;
    const struct entry **entries = ARENA_NEW(arena, const struct entry *, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = &manifest->entries.items[i].entry;
    const struct matches *named = globs_match(arena, object, entries, count);
    struct matches *found = ARENA_NEW(arena, struct matches, count);
    audit->listed = ARENA_NEW(arena, unsigned char, count ? object->symbol_count : 0);
    for (size_t i = 0; i < count; i++) {
        if (entries[i]->kind == ENTRY_ATTRIBUTE || entries[i]->kind == ENTRY_NEEDED)
            continue;
        found[i] = entry_is_glob(entries[i]) ? match_versions(arena, object, entries[i], named[i])
                                             : match_exports(arena, object, entries[i]);
        if (!entries[i]->forbidden)
            mark_listed(audit, entries[i], found[i]);
    }
    // ld gives a symbol to one node only, so another node may have taken all that a glob matches.
    for (size_t i = 0; i < count; i++)
        for (size_t m = 0; entries[i]->from_script && !found[i].count && m < named[i].count; m++)
            if (!entries[i]->forbidden && audit->listed[named[i].items[m]] >= rank_of(entries[i]))
                LIST_PUSH(arena, &found[i], named[i].items[m]);
    return found;
}

static void report_unchecked(struct report *report, struct library file, size_t count) {
    report_add(report,
               &(struct finding){
                   .severity = SEVERITY_WARNING,
                   .code = "skipped",
                   .cause = "attributes",
                   .file = file.path,
                   .subject = "python:",
                   .message = arena_printf(report->arena,
                                           "%zu python: %s not checked, as the "
                                           "module was not imported",
                                           count, count == 1 ? "entry was" : "entries were"),
                   .hint = "pass --import, on a host where it can be imported",
               });
}

const char *check_exports(struct report *report, struct library file, const struct demands *demands,
                          const struct map *attributes) {
    const struct manifest *manifest = demands->manifest;
    struct arena arena = {0};
    struct audit audit = {.arena = &arena, .file = file, .attributes = attributes};
    const struct matches *found = match_entries(&audit, manifest);
    size_t unreached = manifest->tiers.count + 1, unchecked = 0;
    for (size_t i = 0; i < manifest->entries.count; i++) {
        const struct manifest_entry *item = &manifest->entries.items[i];
        audit.report = item->tier <= demands->tier ? report : NULL;
        enum outcome outcome = audit_entry(&audit, &item->entry, found[i]);
        unchecked += audit.report && outcome == OUTCOME_UNCHECKED;
        if (outcome != OUTCOME_MET && item->tier < unreached)
            unreached = item->tier;
    }
    if (unchecked)
        report_unchecked(report, file, unchecked);
    arena_release(&arena);
    return unreached > 1 ? manifest->tiers.items[unreached - 2] : NULL;
}
