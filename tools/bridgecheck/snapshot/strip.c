#include "snapshot/strip.h"

#include "common/path.h"
#include "read/code.h"
#include "read/dynamic.h"
#include "read/fatbin.h"
#include "read/hash.h"
#include "read/image.h"
#include "read/relocation.h"
#include "read/skeleton.h"
#include "read/symbol.h"
#include "read/version.h"
#include "snapshot/elf_file.h"

// The first sections. A linker wants each definition to lie in one, so three are there, empty.
enum {
    SECTION_CODE = 1,
    SECTION_DATA,
    SECTION_THREAD_DATA,
    SECTION_STRINGS,
    SECTION_SYMBOLS
};

enum {
    KEPT_TEXT_LENGTH = 64,
    DATA_ALIGNMENT = 64,
    TABLES_ALIGNMENT = 4096
};

struct skeleton {
    struct arena *arena;
    const struct object *object;
    struct elf_file file;
    struct {
        LIST_OF(Elf64_Dyn);
    } tags;
};

static void add_tag(struct skeleton *skeleton, int64_t tag, uint64_t value) {
    LIST_PUSH(skeleton->arena, &skeleton->tags, (Elf64_Dyn){tag, {value}});
}

// Copies the table that a tag points to, which the reader has checked. Returns its new offset.
static size_t copy_table(struct skeleton *skeleton, int64_t tag, size_t size, const char *name,
                         Elf64_Shdr header) {
    size_t left = 0;
    const unsigned char *bytes =
        image_at(skeleton->object, tag_value(skeleton->object->tags, tag), &left);
    header.sh_flags = SHF_ALLOC;
    size_t offset = elf_file_add_section(&skeleton->file, name, header);
    if (bytes)
        text_append(&skeleton->file.bytes, (const char *)bytes, size < left ? size : left);
    add_tag(skeleton, tag, offset);
    return offset;
}

static void add_empty_sections(struct skeleton *skeleton) {
    const struct object *object = skeleton->object;
    Elf64_Shdr header = {.sh_type = SHT_NOBITS, .sh_addralign = DATA_ALIGNMENT};
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_LOAD)
            header.sh_size = object->segments[i].p_vaddr + object->segments[i].p_memsz;
    header.sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    elf_file_add_section(&skeleton->file, ".text", header);
    header.sh_flags = SHF_ALLOC | SHF_WRITE;
    elf_file_add_section(&skeleton->file, ".bss", header);
    header.sh_flags |= SHF_TLS;
    header.sh_size = object->tls_size;
    elf_file_add_section(&skeleton->file, ".tbss", header);
}

static void add_symbols(struct skeleton *skeleton) {
    const struct object *object = skeleton->object;
    bool wide = object->machine.wide;
    size_t size = wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    uint32_t locals = 0;
    while (locals < object->symbol_count &&
           ELF64_ST_BIND(object->symbols[locals].st_info) == STB_LOCAL)
        locals++;
    copy_table(skeleton, DT_STRTAB, object->strings_size, ".dynstr",
               (Elf64_Shdr){.sh_type = SHT_STRTAB});
    add_tag(skeleton, DT_STRSZ, object->strings_size);
    size_t at = copy_table(skeleton, DT_SYMTAB, object->symbol_count * size, ".dynsym",
                           (Elf64_Shdr){.sh_type = SHT_DYNSYM,
                                        .sh_link = SECTION_STRINGS,
                                        .sh_info = locals,
                                        .sh_entsize = size});
    at += wide ? offsetof(Elf64_Sym, st_shndx) : offsetof(Elf32_Sym, st_shndx);
    for (uint32_t s = 0; s < object->symbol_count; s++, at += size) {
        const Elf64_Sym *symbol = &object->symbols[s];
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS)
            elf_file_set_integer(&skeleton->file, at,
                                 type == STT_TLS      ? SECTION_THREAD_DATA
                                 : type == STT_OBJECT ? SECTION_DATA
                                                      : SECTION_CODE,
                                 sizeof symbol->st_shndx);
    }
}

static void add_hash_table(struct skeleton *skeleton) {
    const struct object *object = skeleton->object;
    const struct hash_table *hash = &object->hash;
    size_t words = (size_t)hash->bucket_count + hash->end - hash->first;
    Elf64_Shdr header = {.sh_type = hash->gnu ? SHT_GNU_HASH : SHT_HASH,
                         .sh_link = SECTION_SYMBOLS};
    if (hash->gnu)
        copy_table(skeleton, DT_GNU_HASH, 4 * (4 + words) + hash->bloom_count * skeleton->file.word,
                   ".gnu.hash", header);
    else if (hash->buckets)
        copy_table(skeleton, DT_HASH, (2 + words) * hash_sysv_word(object->machine), ".hash",
                   header);
}

static void add_versions(struct skeleton *skeleton) {
    const struct object *object = skeleton->object;
    if (!object->symbol_versions)
        return;
    copy_table(
        skeleton, DT_VERSYM, 2 * (size_t)object->symbol_count, ".gnu.version",
        (Elf64_Shdr){.sh_type = SHT_GNU_versym, .sh_link = SECTION_SYMBOLS, .sh_entsize = 2});
    for (int needs = 0; needs < 2; needs++) {
        int64_t tag = needs ? DT_VERNEED : DT_VERDEF;
        struct version_extent extent = version_extent(object, tag_value(object->tags, tag), needs);
        if (extent.count)
            copy_table(skeleton, tag, extent.size, needs ? ".gnu.version_r" : ".gnu.version_d",
                       (Elf64_Shdr){.sh_type = needs ? SHT_GNU_verneed : SHT_GNU_verdef,
                                    .sh_link = SECTION_STRINGS,
                                    .sh_info = extent.count});
    }
}

// Only a relocation's symbol and type are kept, and those once.
static void add_relocations(struct skeleton *skeleton, size_t table) {
    static const int64_t tags[][2] = {
        {DT_RELA, DT_RELASZ}, {DT_REL, DT_RELSZ}, {DT_JMPREL, DT_PLTRELSZ}};
    const struct object *object = skeleton->object;
    const struct relocation_table *source = &object->relocations[table];
    struct elf_file *file = &skeleton->file;
    if (!source->count)
        return;
    size_t start =
        elf_file_add_section(file, ".skeleton.relocations",
                             (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC});
    uint64_t *last_types = ARENA_NEW(skeleton->arena, uint64_t, object->symbol_count);
    for (struct relocation r = {.table = table}; relocation_next(object, &r) && r.table == table;) {
        if (r.symbol < object->symbol_count && last_types[r.symbol] == r.type + 1ULL)
            continue;
        if (r.symbol < object->symbol_count)
            last_types[r.symbol] = r.type + 1ULL;
        const unsigned char *entry = source->bytes + source->entry_size * (r.position - 1);
        elf_file_add_integer(file, 0, file->word);
        text_append(&file->bytes, (const char *)entry + file->word, file->word);
        elf_file_add_integer(file, 0, source->entry_size - 2 * file->word);
    }
    add_tag(skeleton, tags[table][0], start);
    add_tag(skeleton, tags[table][1], file->bytes.length - start);
}

static bool tag_needs_no_table(int64_t tag) {
    static const int64_t tags[] = {DT_NEEDED,
                                   DT_SONAME,
                                   DT_RPATH,
                                   DT_RUNPATH,
                                   DT_FILTER,
                                   DT_AUXILIARY,
                                   DT_FLAGS,
                                   DT_FLAGS_1,
                                   DT_SYMBOLIC,
                                   DT_BIND_NOW,
                                   DT_SYMENT,
                                   DT_RELAENT,
                                   DT_RELENT,
                                   DT_PLTREL,
                                   DT_VERDEFNUM,
                                   DT_VERNEEDNUM,
                                   TAG_PACKED_RELOCATIONS,
                                   TAG_ANDROID_REL,
                                   TAG_ANDROID_RELA,
                                   TAG_ANDROID_RELR};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (tags[i] == tag)
            return true;
    return false;
}

// The segment holds all that was added from `start` on.
static void add_segment(struct skeleton *skeleton, uint32_t type, size_t start,
                        uint64_t alignment) {
    size_t size = skeleton->file.bytes.length - start;
    LIST_PUSH(skeleton->arena, &skeleton->file.segments,
              (Elf64_Phdr){type, PF_R, start, start, start, size, size, alignment});
}

static void add_dynamic_tables(struct skeleton *skeleton) {
    const struct object *object = skeleton->object;
    struct elf_file *file = &skeleton->file;
    for (size_t i = 0; i < object->tags.count; i++)
        if (tag_needs_no_table(object->tags.items[i].d_tag))
            LIST_PUSH(skeleton->arena, &skeleton->tags, object->tags.items[i]);
    add_symbols(skeleton);
    add_hash_table(skeleton);
    add_versions(skeleton);
    for (size_t i = 0; i < COUNT_OF(object->relocations); i++)
        add_relocations(skeleton, i);
    add_tag(skeleton, DT_NULL, 0);
    size_t start = elf_file_add_section(file, ".dynamic",
                                        (Elf64_Shdr){.sh_type = SHT_DYNAMIC,
                                                     .sh_flags = SHF_ALLOC,
                                                     .sh_link = SECTION_STRINGS,
                                                     .sh_entsize = 2 * file->word});
    for (size_t i = 0; i < skeleton->tags.count; i++) {
        elf_file_add_integer(file, (uint64_t)skeleton->tags.items[i].d_tag, file->word);
        elf_file_add_integer(file, skeleton->tags.items[i].d_un.d_val, file->word);
    }
    add_segment(skeleton, PT_DYNAMIC, start, file->word);
}

// The original's segments keep their places and sizes in memory, and lose their bytes.
static void add_original_segments(struct skeleton *skeleton) {
    const struct object *object = skeleton->object;
    struct elf_file *file = &skeleton->file;
    for (size_t i = 0; i < object->segment_count; i++) {
        Elf64_Phdr segment = object->segments[i];
        bool has_properties = segment.p_type == PT_NOTE && segment.p_align == file->word &&
                              (object->x86_level || object->forbids_copies);
        if ((has_properties || (segment.p_type == PT_INTERP && object->interpreter)) &&
            segment.p_offset <= object->size &&
            segment.p_filesz <= object->size - segment.p_offset) {
            size_t start = elf_file_add_section(file, has_properties ? ".skeleton.note" : ".interp",
                                                (Elf64_Shdr){.sh_type = SHT_PROGBITS});
            text_append(&file->bytes, (const char *)object->bytes + segment.p_offset,
                        (size_t)segment.p_filesz);
            add_segment(skeleton, segment.p_type, start, segment.p_align);
        } else if (segment.p_type == PT_LOAD || segment.p_type == PT_TLS ||
                   segment.p_type == PT_GNU_STACK) {
            segment.p_filesz = 0;
            LIST_PUSH(skeleton->arena, &file->segments, segment);
        }
    }
}

static void add_strings(struct skeleton *skeleton, const char *name,
                        const struct strings *strings) {
    elf_file_add_section(&skeleton->file, name, (Elf64_Shdr){.sh_type = SHT_PROGBITS});
    for (size_t i = 0; i < strings->count; i++)
        text_append(&skeleton->file.bytes, strings->items[i], strlen(strings->items[i]) + 1);
    text_append(&skeleton->file.bytes, "", 1);
}

static void find_texts(struct skeleton *skeleton, const char *lead, struct strings *found) {
    const char *at = (const char *)skeleton->object->bytes, *end = at + skeleton->object->size;
    for (; (at = memmem(at, (size_t)(end - at), lead, strlen(lead))); at++) {
        size_t most = end - at < KEPT_TEXT_LENGTH ? (size_t)(end - at) : KEPT_TEXT_LENGTH;
        strings_add(skeleton->arena, found, arena_copy(skeleton->arena, at, strnlen(at, most)));
    }
}

static void add_answers(struct skeleton *skeleton, const char *name) {
    const struct object *object = skeleton->object;
    elf_file_add_section(&skeleton->file, SKELETON_TRAITS, (Elf64_Shdr){.sh_type = SHT_PROGBITS});
    for (uint32_t s = 0; s < object->symbol_count; s++)
        elf_file_add_integer(&skeleton->file,
                             symbol_is_export(object, s) ? code_trait(object, s) : 0, 2);
    struct strings locals = section_local_names(skeleton->arena, object), texts = {0};
    add_strings(skeleton, SKELETON_LOCALS, &locals);
    struct device_code device = fatbin_read(skeleton->arena, object);
    if (device.present)
        add_strings(skeleton, SKELETON_DEVICE, &device.architectures);
    if (string_starts(name, "libc.so"))
        find_texts(skeleton, SKELETON_GLIBC_BANNER, &texts);
    if (string_starts(name, "ld"))
        find_texts(skeleton, SKELETON_TLS_TUNABLE, &texts);
    if (symbol_find(object, "Py_Initialize", NULL)) {
        find_texts(skeleton, SKELETON_PYTHON_SUFFIX, &texts);
        find_texts(skeleton, SKELETON_ABI3_SUFFIX, &texts);
    }
    add_strings(skeleton, ".skeleton.texts", &texts);
}

struct text strip_to_skeleton(struct arena *arena, struct library library) {
    const struct object *object = library.object;
    struct skeleton skeleton = {
        arena, object, elf_file_begin(arena, object, object->segment_count + 1), {0}};
    add_empty_sections(&skeleton);
    if (object->strings)
        add_dynamic_tables(&skeleton);
    add_original_segments(&skeleton);
    add_segment(&skeleton, PT_LOAD, 0, TABLES_ALIGNMENT);
    add_answers(&skeleton, object->soname ? object->soname : path_name(library.path));
    elf_file_finish(&skeleton.file, object->is_program ? ET_NONE : object->type);
    memcpy(skeleton.file.bytes.bytes + EI_PAD, SKELETON_MARK, sizeof SKELETON_MARK);
    skeleton.file.bytes.bytes[EI_NIDENT - 1] = (char)object->type;
    return skeleton.file.bytes;
}
