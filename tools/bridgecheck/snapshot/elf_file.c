#include "snapshot/elf_file.h"

#define SIZE_IN_CLASS(file, type) ((file)->word == 8 ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
#define SET_HEADER_FIELD(file, field, value)                                                       \
    elf_file_set_integer(                                                                          \
        file, (file)->word == 8 ? offsetof(Elf64_Ehdr, field) : offsetof(Elf32_Ehdr, field),       \
        value, (file)->word == 8 ? sizeof((Elf64_Ehdr){0}.field) : sizeof((Elf32_Ehdr){0}.field))

void elf_file_set_integer(struct elf_file *file, size_t offset, uint64_t value, size_t width) {
    for (size_t i = 0; i < width; i++, value >>= 8)
        file->bytes.bytes[offset + (file->model->machine.big_endian ? width - 1 - i : i)] =
            (char)(value & 0xff);
}

void elf_file_add_integer(struct elf_file *file, uint64_t value, size_t width) {
    text_append(&file->bytes, (char[sizeof value]){0}, width);
    elf_file_set_integer(file, file->bytes.length - width, value, width);
}

struct elf_file elf_file_begin(struct arena *arena, const struct object *model, size_t segments) {
    struct elf_file file = {.model = model,
                            .word = model->machine.wide ? 8 : 4,
                            .bytes = {.arena = arena},
                            .section_names = {.arena = arena}};
    size_t room = segments * SIZE_IN_CLASS(&file, Phdr);
    text_append(&file.bytes, (const char *)model->bytes, SIZE_IN_CLASS(&file, Ehdr));
    text_append(&file.bytes, arena_array(arena, room, 1), room);
    text_append(&file.section_names, "", 1);
    LIST_PUSH(arena, &file.sections, (Elf64_Shdr){0});
    return file;
}

static void end_section(struct elf_file *file) {
    Elf64_Shdr *last = &file->sections.items[file->sections.count - 1];
    if (last->sh_type != SHT_NULL && last->sh_type != SHT_NOBITS)
        last->sh_size = file->bytes.length - last->sh_offset;
    elf_file_add_integer(file, 0, -file->bytes.length % 8);
}

size_t elf_file_add_section(struct elf_file *file, const char *name, Elf64_Shdr header) {
    end_section(file);
    header.sh_name = (uint32_t)file->section_names.length;
    header.sh_offset = file->bytes.length;
    if ((header.sh_flags & SHF_ALLOC) && header.sh_type != SHT_NOBITS)
        header.sh_addr = header.sh_offset;
    header.sh_addralign = header.sh_addralign ? header.sh_addralign : file->word;
    text_append(&file->section_names, name, strlen(name) + 1);
    LIST_PUSH(file->bytes.arena, &file->sections, header);
    return file->bytes.length;
}

// Each field is a value and its width. Returns the offset after the last.
static size_t set_fields(struct elf_file *file, size_t offset, const uint64_t (*fields)[2],
                         size_t count) {
    for (size_t i = 0; i < count; offset += (size_t)fields[i++][1])
        elf_file_set_integer(file, offset, fields[i][0], (size_t)fields[i][1]);
    return offset;
}

static size_t set_segment(struct elf_file *file, size_t offset, const Elf64_Phdr *s) {
    size_t word = file->word, wide_flags = word == 8 ? 4 : 0;
    const uint64_t fields[][2] = {
        {s->p_type, 4},     {s->p_flags, wide_flags},     {s->p_offset, word},
        {s->p_vaddr, word}, {s->p_vaddr, word},           {s->p_filesz, word},
        {s->p_memsz, word}, {s->p_flags, 4 - wide_flags}, {s->p_align, word}};
    return set_fields(file, offset, fields, COUNT_OF(fields));
}

static void add_section_header(struct elf_file *file, const Elf64_Shdr *s) {
    size_t word = file->word, offset = file->bytes.length;
    const uint64_t fields[][2] = {
        {s->sh_name, 4},         {s->sh_type, 4},      {s->sh_flags, word}, {s->sh_addr, word},
        {s->sh_offset, word},    {s->sh_size, word},   {s->sh_link, 4},     {s->sh_info, 4},
        {s->sh_addralign, word}, {s->sh_entsize, word}};
    text_append(&file->bytes, (char[sizeof *s]){0}, SIZE_IN_CLASS(file, Shdr));
    set_fields(file, offset, fields, COUNT_OF(fields));
}

void elf_file_finish(struct elf_file *file, uint16_t type) {
    elf_file_add_section(file, ".shstrtab", (Elf64_Shdr){.sh_type = SHT_STRTAB});
    text_append(&file->bytes, file->section_names.bytes, file->section_names.length);
    end_section(file);
    SET_HEADER_FIELD(file, e_type, type);
    SET_HEADER_FIELD(file, e_entry, 0);
    SET_HEADER_FIELD(file, e_phoff, SIZE_IN_CLASS(file, Ehdr));
    SET_HEADER_FIELD(file, e_phnum, file->segments.count);
    SET_HEADER_FIELD(file, e_shoff, file->bytes.length);
    SET_HEADER_FIELD(file, e_shentsize, SIZE_IN_CLASS(file, Shdr));
    SET_HEADER_FIELD(file, e_shnum, file->sections.count);
    SET_HEADER_FIELD(file, e_shstrndx, file->sections.count - 1);
    for (size_t i = 0; i < file->sections.count; i++)
        add_section_header(file, &file->sections.items[i]);
    for (size_t i = 0, at = SIZE_IN_CLASS(file, Ehdr); i < file->segments.count; i++)
        at = set_segment(file, at, &file->segments.items[i]);
}
