#include "read/dynamic.h"

#include "read/hash.h"
#include "read/image.h"
#include "read/relocation.h"
#include "read/version.h"

static bool read_tags(struct object *object, const Elf64_Phdr *segment, struct tags *tags) {
    bool wide = object->machine.wide;
    uint64_t room = segment->p_filesz / (wide ? sizeof(Elf64_Dyn) : sizeof(Elf32_Dyn));
    const void *table = image_table(object, segment->p_vaddr, room, ELF_T_DYN);
    if (!table)
        return image_refuse(object, "corrupt", "has its dynamic segment outside the file");
    Elf64_Dyn *widened = wide ? NULL : ARENA_NEW(object->arena, Elf64_Dyn, (size_t)room);
    for (size_t i = 0; !wide && i < room; i++) {
        Elf32_Dyn narrow = ((const Elf32_Dyn *)table)[i];
        widened[i] = (Elf64_Dyn){narrow.d_tag, {narrow.d_un.d_val}};
    }
    *tags = (struct tags){wide ? table : widened, 0};
    while (tags->count < room && tags->items[tags->count].d_tag != DT_NULL)
        tags->count++;
    return tags->count < room || image_refuse(object, "corrupt", "has an endless dynamic segment");
}

uint64_t tag_value(struct tags tags, int64_t tag) {
    for (size_t i = tags.count; i-- > 0;)
        if (tags.items[i].d_tag == tag)
            return tags.items[i].d_un.d_val;
    return 0;
}

static bool read_strings(struct object *object, struct tags tags) {
    uint64_t address = tag_value(tags, DT_STRTAB), size = tag_value(tags, DT_STRSZ);
    object->strings = image_table(object, address, size, ELF_T_BYTE);
    if (!address || !size || !object->strings)
        return image_refuse(object, "corrupt", "has no string table within the file");
    // patchelf leaves filler after the last string.
    const char *last = memrchr(object->strings, '\0', (size_t)size);
    if (!last)
        return image_refuse(object, "corrupt", "has a string table without an end");
    object->strings_size = (size_t)(last - object->strings) + 1;
    return true;
}

static bool read_names(struct object *object, struct tags tags) {
    for (size_t i = 0; i < tags.count; i++) {
        int64_t tag = tags.items[i].d_tag;
        const char **single = tag == DT_SONAME    ? &object->soname
                              : tag == DT_RPATH   ? &object->rpath
                              : tag == DT_RUNPATH ? &object->runpath
                                                  : NULL;
        if (!single && tag != DT_NEEDED && tag != DT_FILTER)
            continue;
        const char *name = image_string(object, tags.items[i].d_un.d_val);
        if (!name)
            return image_refuse(object, "corrupt", "names a library outside its string table");
        if (single)
            *single = name;
        else
            strings_add(object->arena, tag == DT_NEEDED ? &object->needed : &object->filtees, name);
        if (object->needed.count + object->filtees.count > OBJECT_MAX_NEEDED)
            return image_refuse(object, "corrupt", "needs more than the limit of %d libraries",
                                OBJECT_MAX_NEEDED);
    }
    if (object->runpath)
        object->rpath = NULL;
    return true;
}

// The loader asserts the first two, and jumps through the others unchecked.
static bool check_tags(struct object *object, struct tags tags) {
    uint64_t entry = tag_value(tags, DT_RELAENT), kind = tag_value(tags, DT_PLTREL);
    if ((entry && entry != (object->machine.wide ? sizeof(Elf64_Rela) : sizeof(Elf32_Rela))) ||
        (kind && kind != DT_REL && kind != DT_RELA))
        return image_refuse(object, "corrupt", "has relocations of an unknown form");
    uint64_t code = tag_value(tags, DT_INIT), size = tag_value(tags, DT_INIT_ARRAYSZ);
    if ((code && !image_table(object, code, 1, ELF_T_BYTE)) ||
        (size && !image_table(object, tag_value(tags, DT_INIT_ARRAY), size, ELF_T_BYTE)))
        return image_refuse(object, "corrupt", "has its start-up code outside the file");
    return true;
}

static const char *alien_relocations(const struct object *object, struct tags tags) {
    if (tag_value(tags, TAG_ANDROID_REL) || tag_value(tags, TAG_ANDROID_RELA) ||
        tag_value(tags, TAG_ANDROID_RELR))
        return "Android's packed form";
    bool needs_addends =
        object->machine.number == EM_X86_64 || object->machine.number == EM_AARCH64;
    if (needs_addends && (tag_value(tags, DT_RELSZ) || tag_value(tags, DT_PLTREL) == DT_REL))
        return "the REL form";
    return NULL;
}

static bool read_relocations(struct object *object, struct tags tags) {
    const struct {
        int64_t address, size;
        bool addends;
    } kinds[] = {{DT_RELA, DT_RELASZ, true},
                 {DT_REL, DT_RELSZ, false},
                 {DT_JMPREL, DT_PLTRELSZ, tag_value(tags, DT_PLTREL) == DT_RELA}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint64_t address = tag_value(tags, kinds[i].address), size = tag_value(tags, kinds[i].size);
        if (!address || !size)
            continue;
        size_t entry = (size_t)(object->machine.wide ? 8 : 4) * (kinds[i].addends ? 3 : 2);
        const unsigned char *bytes = image_table(object, address, size, ELF_T_BYTE);
        if (!bytes)
            return image_refuse(object, "corrupt", "has relocations outside the file");
        // The leading relative relocations name no symbol, and are most of a large library's.
        uint64_t count = size / entry, relative = i == 0 ? tag_value(tags, DT_RELACOUNT) : 0;
        relative = relative < count ? relative : count;
        object->relocations[i] =
            (struct relocation_table){bytes + relative * entry, (size_t)(count - relative), entry};
    }
    return true;
}

// No tag gives the number of symbols. The hash table ends with the last one, unless it is empty.
static uint64_t count_symbols(const struct object *object) {
    uint64_t count = object->hash.end;
    if (object->hash.first < object->hash.end)
        return count;
    struct relocation relocation = {0};
    while (relocation_next(object, &relocation))
        if (relocation.symbol >= count)
            count = (uint64_t)relocation.symbol + 1;
    return count;
}

static bool read_symbols(struct object *object, uint64_t address) {
    uint64_t count = count_symbols(object);
    if (count > OBJECT_MAX_SYMBOLS)
        return image_refuse(object, "corrupt", "has more than the limit of %d symbols",
                            OBJECT_MAX_SYMBOLS);
    const void *table = address ? image_table(object, address, count, ELF_T_SYM) : NULL;
    if (!table)
        return image_refuse(object, "corrupt", "has no symbol table within the file");
    Elf64_Sym *widened = object->machine.wide ? NULL : ARENA_NEW(object->arena, Elf64_Sym, count);
    for (size_t i = 0; widened && i < count; i++) {
        Elf32_Sym s = ((const Elf32_Sym *)table)[i];
        widened[i] =
            (Elf64_Sym){s.st_name, s.st_info, s.st_other, s.st_shndx, s.st_value, s.st_size};
    }
    object->symbols = widened ? widened : table;
    object->symbol_count = object->imports_end = (uint32_t)count;
    return true;
}

bool dynamic_read(struct object *object, const Elf64_Phdr *segment) {
    struct tags tags = {0};
    if (!read_tags(object, segment, &tags))
        return false;
    object->tags = tags;
    object->flags = tag_value(tags, DT_FLAGS);
    object->flags_1 = tag_value(tags, DT_FLAGS_1);
    for (size_t i = 0; i < tags.count; i++)
        object->flags |= tags.items[i].d_tag == DT_SYMBOLIC   ? DF_SYMBOLIC
                         : tags.items[i].d_tag == DT_BIND_NOW ? DF_BIND_NOW
                                                              : 0;
    object->has_packed_relocations = tag_value(tags, TAG_PACKED_RELOCATIONS) != 0;
    object->alien_relocations = alien_relocations(object, tags);
    return read_strings(object, tags) && read_names(object, tags) && check_tags(object, tags) &&
           read_relocations(object, tags) &&
           hash_read(object, tag_value(tags, DT_GNU_HASH), tag_value(tags, DT_HASH)) &&
           read_symbols(object, tag_value(tags, DT_SYMTAB)) &&
           version_read(object, tag_value(tags, DT_VERSYM), tag_value(tags, DT_VERDEF),
                        tag_value(tags, DT_VERNEED));
}
