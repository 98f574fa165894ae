#include "read/version.h"

#include "read/image.h"

// The records have one layout in both classes.
#define VERSION_FIELD(object, record, type, field)                                                 \
    image_integer(object, (record) + offsetof(type, field), sizeof((type){0}.field))

static const unsigned char *record_at(const struct object *object, uint64_t address, size_t size) {
    return image_table(object, address, size, ELF_T_BYTE);
}

// The loader compares the stored hashes, so a wrong one makes the version unusable.
static bool store_version(struct object *object, uint64_t index, uint64_t hash,
                          struct version version) {
    index &= VERSION_INDEX;
    if (!version.name || hash != elf_hash(version.name))
        return false;
    if (index >= object->version_count) {
        struct version *larger = ARENA_NEW(object->arena, struct version, 2 * index + 2);
        if (object->versions)
            memcpy(larger, object->versions, object->version_count * sizeof *larger);
        object->versions = larger;
        object->version_count = 2 * (size_t)index + 2;
    }
    bool taken = object->versions[index].name;
    object->versions[index] = version;
    return !taken;
}

static bool read_definitions(struct object *object, uint64_t address) {
    for (size_t count = 0; count <= VERSION_INDEX; count++) {
        const unsigned char *record = record_at(object, address, sizeof(Elf64_Verdef));
        if (!record || VERSION_FIELD(object, record, Elf64_Verdef, vd_version) != VER_DEF_CURRENT)
            return false;
        uint64_t name_address = address + VERSION_FIELD(object, record, Elf64_Verdef, vd_aux);
        const unsigned char *name = record_at(object, name_address, sizeof(Elf64_Verdaux));
        if (!name)
            return false;
        struct version version = {
            .name = image_string(object, VERSION_FIELD(object, name, Elf64_Verdaux, vda_name))};
        // The base record names the file, not a version.
        if (!(VERSION_FIELD(object, record, Elf64_Verdef, vd_flags) & VER_FLG_BASE) &&
            !store_version(object, VERSION_FIELD(object, record, Elf64_Verdef, vd_ndx),
                           VERSION_FIELD(object, record, Elf64_Verdef, vd_hash), version))
            return false;
        uint64_t step = VERSION_FIELD(object, record, Elf64_Verdef, vd_next);
        if (!step)
            return true;
        address += step;
    }
    return false;
}

// Each round takes an unused index or fails, so this loop and its caller's both end.
static bool read_needs_of_file(struct object *object, uint64_t address, const char *file) {
    for (uint64_t step = 1; step; address += step) {
        const unsigned char *record = record_at(object, address, sizeof(Elf64_Vernaux));
        if (!record)
            return false;
        uint64_t index = VERSION_FIELD(object, record, Elf64_Vernaux, vna_other);
        struct version version = {
            image_string(object, VERSION_FIELD(object, record, Elf64_Vernaux, vna_name)), file,
            VERSION_FIELD(object, record, Elf64_Vernaux, vna_flags) & VER_FLG_WEAK,
            index & VERSION_HIDDEN};
        if (!store_version(object, index, VERSION_FIELD(object, record, Elf64_Vernaux, vna_hash),
                           version))
            return false;
        step = VERSION_FIELD(object, record, Elf64_Vernaux, vna_next);
    }
    return true;
}

static bool read_needs(struct object *object, uint64_t address) {
    for (uint64_t step = 1; step; address += step) {
        const unsigned char *record = record_at(object, address, sizeof(Elf64_Verneed));
        if (!record || VERSION_FIELD(object, record, Elf64_Verneed, vn_version) != VER_NEED_CURRENT)
            return false;
        const char *file =
            image_string(object, VERSION_FIELD(object, record, Elf64_Verneed, vn_file));
        uint64_t first = address + VERSION_FIELD(object, record, Elf64_Verneed, vn_aux);
        if (!file || !read_needs_of_file(object, first, file))
            return false;
        step = VERSION_FIELD(object, record, Elf64_Verneed, vn_next);
    }
    return true;
}

bool version_read(struct object *object, uint64_t symbols, uint64_t definitions, uint64_t needs) {
    if (!definitions && !needs)
        return true;
    object->defines_versions = definitions != 0;
    if (symbols)
        object->symbol_versions = image_table(object, symbols, object->symbol_count, ELF_T_HALF);
    if (object->symbol_versions && (!definitions || read_definitions(object, definitions)) &&
        (!needs || read_needs(object, needs)))
        return true;
    return image_refuse(object, "corrupt", "has damaged symbol version tables");
}

// In both tables, the records and their entries are lists that end at a step of 0.
struct version_extent version_extent(const struct object *object, uint64_t address, bool needs) {
    size_t record_size = needs ? sizeof(Elf64_Verneed) : sizeof(Elf64_Verdef);
    size_t entry_size = needs ? sizeof(Elf64_Vernaux) : sizeof(Elf64_Verdaux), left = 0;
    const unsigned char *table = address ? image_at(object, address, &left) : NULL;
    struct version_extent extent = {0};
    for (uint64_t at = 0, step = 1; table && step && at + record_size <= left; at += step) {
        // Each ends with its step, and a record has the offset of its entries just before that.
        uint64_t end = at + record_size, entry = at + image_integer(object, table + end - 8, 4);
        step = image_integer(object, table + end - 4, 4);
        for (uint64_t next = 1; next && entry + entry_size <= left; entry += next) {
            end = entry + entry_size > end ? entry + entry_size : end;
            next = image_integer(object, table + entry + entry_size - 4, 4);
        }
        extent.size = end > extent.size ? (size_t)end : extent.size;
        extent.count++;
    }
    return extent;
}

bool version_is_defined(const struct object *object, const char *name) {
    for (size_t i = 0; i < object->version_count; i++)
        if (!object->versions[i].file && string_equal(object->versions[i].name, name))
            return true;
    return false;
}

// libgcc_s defines a GLIBC_ version too, on some machines.
bool version_is_glibcs(const struct object *object) {
    for (size_t i = 0; i < object->version_count; i++) {
        const struct version *version = &object->versions[i];
        if (version->name && !version->file && string_starts(version->name, "GLIBC_"))
            return !version_is_defined(object, "GCC_3.0");
    }
    return false;
}
