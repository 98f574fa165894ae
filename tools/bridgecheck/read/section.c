#include "read/section.h"

#include "read/image.h"
#include "read/skeleton.h"

#include <gelf.h>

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

static struct strings read_local_names(struct arena *arena, const struct object *object, Elf *elf,
                                       Elf_Scn *table, const GElf_Shdr *header) {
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
            strings_add(arena, &names, strings + symbol.st_name);
    return names;
}

struct strings section_local_names(struct arena *arena, const struct object *object) {
    if (object->is_skeleton)
        return skeleton_strings(arena, object, SKELETON_LOCALS);
    struct strings names = {0};
    Elf *elf = open_sections(object);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB) {
            names = read_local_names(arena, object, elf, section, &header);
            break;
        }
    }
    elf_end(elf);
    return names;
}

bool section_find(struct arena *arena, const struct object *object, const char *names,
                  struct sections *found) {
    Elf *elf = open_sections(object);
    size_t table = 0;
    bool readable = elf && elf_getshdrstrndx(elf, &table) == 0 && table;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; readable && (section = elf_nextscn(elf, section));) {
        const char *bytes = gelf_getshdr(section, &header) ? section_bytes(object, &header) : NULL;
        const char *name = bytes ? elf_strptr(elf, table, header.sh_name) : NULL;
        if (name && header.sh_size && string_among(name, names))
            LIST_PUSH(arena, found,
                      (struct section){(const unsigned char *)bytes, (size_t)header.sh_size});
    }
    elf_end(elf);
    return readable;
}
