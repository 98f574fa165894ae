#include "resolve/host_record.h"

#include "resolve/python.h"

#include <stdlib.h>
#include <unistd.h>

static const char record_format[] = "1";

static void write_each(FILE *out, const char *kind, const struct strings *values) {
    for (size_t i = 0; i < values->count; i++)
        LINES_RECORD(out, kind, values->items[i]);
}

void host_record_write(FILE *out, const struct system *system, const struct strings *writable) {
    static const char *const variables[] = {
        "LD_LIBRARY_PATH", "LD_PRELOAD",     "LD_BIND_NOW",      "GLIBC_TUNABLES", "ASAN_OPTIONS",
        "PYTHONPATH",      "PYTHONUSERBASE", "PYTHONNOUSERSITE", "HOME",           "PATH"};
    struct arena *arena = system->store->arena;
    struct processor processor = processor_describe(arena, machine_own());
    LINES_RECORD(out, "snapshot", record_format);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        LINES_RECORD(out, variables[i], system_variable(system, variables[i]));
    LINES_RECORD(out, "machine", machine_describe(arena, machine_own()));
    LINES_RECORD(out, "page-size", arena_printf(arena, "%ld", sysconf(_SC_PAGESIZE)));
    LINES_RECORD(out, "platform", processor.platform);
    LINES_RECORD(out, "x86-level", arena_printf(arena, "%d", processor.x86_level));
    write_each(out, "hwcaps", &processor.levels);
    write_each(out, "legacy-hwcaps", &processor.legacy_names);
    write_each(out, "writable", writable);
    LINES_RECORD(out, "python", system->python ? system->python->path : NULL);
    LINES_RECORD(out, "end", "of the record");
}

const char *host_record_read(struct store *store) {
    enum {
        MOST_LEGACY_NAMES = 8 // each doubles the subfolders
    };
    if (!store->sysroot || !store_is_folder(store, store_rooted(store, HOST_RECORD_FOLDER)))
        return NULL;
    struct records *records = ARENA_NEW(store->arena, struct records, 1);
    *records = lines_parse(store->arena, store_text(store, store_rooted(store, HOST_RECORD_FILE)));
    const char *format = lines_value(records, "snapshot");
    if (format && !string_equal(format, record_format))
        return "a later bridgecheck took this snapshot; use that release";
    if (!format || !lines_value(records, "end") || !lines_value(records, "platform") ||
        lines_values(store->arena, records, "legacy-hwcaps").count > MOST_LEGACY_NAMES)
        return "this snapshot is incomplete; take it or copy it again";
    store->snapshot = records;
    return NULL;
}

const char *host_record_variable(const struct store *store, const char *name) {
    return lines_value(store->snapshot, name);
}

static uint32_t recorded_number(const struct store *store, const char *kind) {
    const char *value = lines_value(store->snapshot, kind);
    return value ? (uint32_t)strtoul(value, NULL, 10) : 0;
}

void host_record_processor(const struct store *store, struct machine machine,
                           struct processor *processor, uint64_t *page_size) {
    const struct records *records = store->snapshot;
    if (!string_equal(lines_value(records, "machine"), machine_describe(store->arena, machine)))
        return;
    *page_size = recorded_number(store, "page-size");
    *processor = (struct processor){
        .platform = lines_value(records, "platform"),
        .x86_level = (int)recorded_number(store, "x86-level"),
        .levels = lines_values(store->arena, records, "hwcaps"),
        .legacy_names = lines_values(store->arena, records, "legacy-hwcaps"),
    };
}

bool host_record_is_writable(const struct store *store, const char *folder) {
    const char *real = store_real_path(store, store_rooted(store, folder));
    struct strings writable = lines_values(store->arena, store->snapshot, "writable");
    return real && strings_contain(&writable, real + strlen(store->sysroot));
}
