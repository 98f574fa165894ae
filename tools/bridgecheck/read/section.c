#include "read/section.h"

#include "read/image.h"

#include <ctype.h>
#include <gelf.h>

enum {
    MAX_ARCHITECTURES = 64
};

static Elf *open_sections(const struct object *object) {
    // libelf reads the section headers in place, so they must be aligned.
    bool wide = object->machine.wide;
    size_t field = wide ? offsetof(Elf64_Ehdr, e_shoff) : offsetof(Elf32_Ehdr, e_shoff);
    uint64_t offset = image_integer(object, object->bytes + field, wide ? 8 : 4);
    if (!offset || offset % (wide ? 8 : 4))
        return NULL;
    return elf_memory((char *)object->bytes, object->size);
}

static const char *section_bytes(const struct object *object, const GElf_Shdr *header) {
    bool inside = header->sh_type != SHT_NOBITS && header->sh_offset <= object->size &&
                  header->sh_size <= object->size - header->sh_offset;
    return inside ? (const char *)object->bytes + header->sh_offset : NULL;
}

static bool is_private_definition(const GElf_Sym *symbol) {
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);
    return symbol->st_shndx != SHN_UNDEF && type != STT_FILE && type != STT_SECTION &&
           (GELF_ST_BIND(symbol->st_info) == STB_LOCAL || visibility == STV_HIDDEN ||
            visibility == STV_INTERNAL);
}

static struct strings read_local_names(const struct object *object, Elf *elf, Elf_Scn *table,
                                       const GElf_Shdr *header) {
    struct strings names = {0};
    GElf_Shdr strings_header;
    if (!gelf_getshdr(elf_getscn(elf, header->sh_link), &strings_header))
        return names;
    const char *strings = section_bytes(object, &strings_header);
    size_t size = (size_t)strings_header.sh_size;
    if (!strings || !size || strings[size - 1] || !image_names_fit(strings, size))
        return names;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 1; i < OBJECT_MAX_SYMBOLS && gelf_getsym(data, i, &symbol); i++)
        if (symbol.st_name < size && is_private_definition(&symbol))
            strings_add(object->arena, &names, strings + symbol.st_name);
    return names;
}

struct strings section_local_names(const struct object *object) {
    struct strings names = {0};
    Elf *elf = open_sections(object);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB) {
            names = read_local_names(object, elf, section, &header);
            break;
        }
    }
    elf_end(elf);
    return names;
}

// The target "bi-iluvatar-ilurt--ivcore-1-0-0" is the architecture ivcore10.
static void add_architectures(struct arena *arena, const char *at, size_t size,
                              struct strings *found) {
    static const char marker[] = "--ivcore-";
    const char *end = at + size;
    while (found->count < MAX_ARCHITECTURES &&
           (at = memmem(at, (size_t)(end - at), marker, sizeof marker - 1))) {
        at += sizeof marker - 1;
        if (end - at < 3 || !isdigit((unsigned char)at[0]) || at[1] != '-' ||
            !isdigit((unsigned char)at[2]))
            continue;
        char name[] = {'i', 'v', 'c', 'o', 'r', 'e', at[0], at[2], '\0'};
        if (!strings_contain(found, name))
            strings_add(arena, found, arena_string(arena, name));
    }
}

struct strings section_device_architectures(struct arena *arena, const struct object *object) {
    struct strings found = {0};
    Elf *elf = open_sections(object);
    size_t names = 0;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0 || !names) {
        add_architectures(arena, (const char *)object->bytes, object->size, &found);
        elf_end(elf);
        return found;
    }
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && section_bytes(object, &header) &&
            string_equal(elf_strptr(elf, names, header.sh_name), ".nv_fatbin"))
            add_architectures(arena, section_bytes(object, &header), header.sh_size, &found);
    elf_end(elf);
    return found;
}
