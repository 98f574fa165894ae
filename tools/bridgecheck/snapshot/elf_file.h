// Builds an ELF file of sections, in the class and byte order of another one. Each section's
// address is its offset.
#ifndef SNAPSHOT_ELF_FILE_H
#define SNAPSHOT_ELF_FILE_H

#include "read/object.h"

struct elf_file {
    const struct object *model;
    size_t word; // the size of an address
    struct text bytes, section_names;
    struct {
        LIST_OF(Elf64_Shdr);
    } sections;
    struct {
        LIST_OF(Elf64_Phdr);
    } segments;
};

// Copies the model's ELF header, and leaves room for that many program headers.
struct elf_file elf_file_begin(struct arena *arena, const struct object *model, size_t segments);
void elf_file_add_integer(struct elf_file *file, uint64_t value, size_t width);
void elf_file_set_integer(struct elf_file *file, size_t offset, uint64_t value, size_t width);
// What is added from here on, up to the next section, is its content. Returns its offset.
size_t elf_file_add_section(struct elf_file *file, const char *name, Elf64_Shdr header);
// Writes the section and program headers.
void elf_file_finish(struct elf_file *file, uint16_t type);

#endif
