#include "read/object.h"

#include "read/dynamic.h"
#include "read/image.h"
#include "read/impostor.h"
#include "read/property.h"
#include "read/skeleton.h"

#include <unistd.h>

// The last EI_ABIVERSION that glibc's loader accepts with the GNU OS ABI.
enum {
    LAST_GNU_ABI_VERSION = 3
};

static Elf64_Ehdr read_header(const struct object *object) {
    const void *header = image_convert(object, object->bytes, 1, ELF_T_EHDR);
    if (object->machine.wide)
        return *(const Elf64_Ehdr *)header;
    const Elf32_Ehdr *narrow = header;
    return (Elf64_Ehdr){.e_type = narrow->e_type,
                        .e_machine = narrow->e_machine,
                        .e_version = narrow->e_version,
                        .e_phoff = narrow->e_phoff,
                        .e_phentsize = narrow->e_phentsize,
                        .e_phnum = narrow->e_phnum};
}

static bool read_identity(struct object *object) {
    const unsigned char *ident = object->bytes;
    bool wide = object->size > EI_CLASS && ident[EI_CLASS] == ELFCLASS64;
    if (object->size < (wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)))
        return image_refuse(object, "truncated", "ends within its ELF header, after %zu bytes",
                            object->size);
    if ((!wide && ident[EI_CLASS] != ELFCLASS32) ||
        (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
        return image_refuse(object, "corrupt", "has an unknown ELF class or byte order");
    object->machine = (struct machine){0, wide, ident[EI_DATA] == ELFDATA2MSB};
    return true;
}

static bool check_header(struct object *object, const Elf64_Ehdr *header) {
    static const unsigned char padding[EI_NIDENT - EI_PAD];
    const unsigned char *ident = object->bytes;
    unsigned abi = ident[EI_OSABI];
    if (ident[EI_VERSION] != EV_CURRENT || header->e_version != EV_CURRENT ||
        (!object->is_skeleton && memcmp(ident + EI_PAD, padding, sizeof padding) != 0))
        return image_refuse(object, "corrupt", "has a damaged ELF header");
    bool arm_abi = header->e_machine == EM_ARM && abi == ELFOSABI_ARM_AEABI;
    if (abi != ELFOSABI_SYSV && abi != ELFOSABI_GNU && !arm_abi)
        return image_refuse(object, "not-elf", "is built for OS ABI %u, not for Linux", abi);
    if (header->e_machine != EM_MIPS &&
        ident[EI_ABIVERSION] > (abi == ELFOSABI_GNU ? LAST_GNU_ABI_VERSION : 0))
        return image_refuse(object, "corrupt", "has an unknown ELF ABI version");
    if (header->e_type != ET_DYN && header->e_type != ET_EXEC)
        return image_refuse(object, "not-elf", "is %s, not a shared library",
                            header->e_type == ET_REL ? "an object file" : "another kind of ELF");
    if (header->e_phentsize != (object->machine.wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
        return image_refuse(object, "corrupt", "has program headers of the wrong size");
    if (header->e_phoff > object->size ||
        header->e_phnum > (object->size - header->e_phoff) / header->e_phentsize)
        return image_refuse(object, "truncated", "ends before its program headers do");
    return true;
}

static void read_segments(struct object *object, const Elf64_Ehdr *header) {
    size_t count = object->segment_count = header->e_phnum;
    const void *table = image_convert(object, object->bytes + header->e_phoff, count, ELF_T_PHDR);
    if (object->machine.wide) {
        object->segments = table;
        return;
    }
    Elf64_Phdr *wide = ARENA_NEW(object->arena, Elf64_Phdr, count);
    for (size_t i = 0; i < count; i++) {
        Elf32_Phdr s = ((const Elf32_Phdr *)table)[i];
        wide[i] = (Elf64_Phdr){s.p_type,  s.p_flags,  s.p_offset, s.p_vaddr,
                               s.p_paddr, s.p_filesz, s.p_memsz,  s.p_align};
    }
    object->segments = wide;
}

static bool check_loadable(struct object *object, const Elf64_Phdr *segment) {
    bool native = machine_equal(object->machine, machine_own());
    uint64_t page = native ? (uint64_t)sysconf(_SC_PAGESIZE) : 4096;
    if (segment->p_filesz &&
        (segment->p_offset > object->size || segment->p_filesz > object->size - segment->p_offset))
        return image_refuse(object, "truncated", "has %zu bytes, but its segments need %llu",
                            object->size,
                            (unsigned long long)segment->p_offset + segment->p_filesz);
    if ((segment->p_vaddr - segment->p_offset) % page)
        return image_refuse(object, "misaligned",
                            "has a segment whose address and offset differ modulo the page size "
                            "of %llu bytes",
                            (unsigned long long)page);
    if (segment->p_filesz > segment->p_memsz || segment->p_memsz >> 47 ||
        segment->p_vaddr + segment->p_memsz < segment->p_vaddr)
        return image_refuse(object, "corrupt", "has a segment of an impossible size");
    return true;
}

// Without PT_GNU_STACK, the loaders of the older ports make the stack executable.
static bool stack_is_executable_by_default(struct machine machine) {
    return machine.number == EM_X86_64 || machine.number == EM_386 || machine.number == EM_ARM;
}

static const char *interpreter_of(const struct object *object, const Elf64_Phdr *segment) {
    if (!segment->p_filesz || segment->p_offset > object->size ||
        segment->p_filesz > object->size - segment->p_offset)
        return NULL;
    const char *path = (const char *)object->bytes + segment->p_offset;
    return path[segment->p_filesz - 1] ? NULL : path;
}

static void survey_segments(struct object *object) {
    const Elf64_Phdr *dynamic = NULL;
    bool loadable = false;
    object->executable_stack = stack_is_executable_by_default(object->machine);
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && !(loadable = check_loadable(object, segment)))
            return;
        if (segment->p_type == PT_DYNAMIC)
            dynamic = segment;
        if (segment->p_type == PT_INTERP)
            object->interpreter = interpreter_of(object, segment);
        if (segment->p_type == PT_GNU_STACK)
            object->executable_stack = segment->p_flags & PF_X;
        if (segment->p_type == PT_TLS) {
            object->tls_size = segment->p_memsz;
            object->tls_alignment = segment->p_align ? segment->p_align : 1;
            object->tls_skew = segment->p_vaddr & (object->tls_alignment - 1);
        }
        if (segment->p_type == PT_NOTE)
            property_read(object, segment);
    }
    object->is_debug_information = loadable && dynamic && !dynamic->p_filesz;
    if (!loadable)
        image_refuse(object, "corrupt", "has no loadable segment");
    else if (object->is_debug_information)
        image_refuse(object, "not-elf", "holds only debug information");
    else if (dynamic)
        dynamic_read(object, dynamic);
    else if (object->type == ET_DYN)
        image_refuse(object, "corrupt", "has no dynamic segment");
}

struct object *object_parse(struct arena *arena, const void *bytes, size_t size) {
    struct object *object = ARENA_NEW(arena, struct object, 1);
    *object = (struct object){.arena = arena, .bytes = bytes, .size = size};
    if (!size || memcmp(bytes, ELFMAG, size < SELFMAG ? size : SELFMAG) != 0) {
        if (skeleton_read_defect(object))
            return object;
        object->defect = impostor_identify(arena, bytes, size);
        object->is_script = size > 2 && memcmp(bytes, "#!", 2) == 0;
        return object;
    }
    elf_version(EV_CURRENT);
    if (!read_identity(object))
        return object;
    Elf64_Ehdr header = read_header(object);
    object->is_skeleton = memcmp(object->bytes + EI_PAD, SKELETON_MARK, sizeof SKELETON_MARK) == 0;
    if (object->is_skeleton)
        header.e_type = object->bytes[EI_NIDENT - 1];
    object->has_header = true;
    object->machine.number = header.e_machine;
    object->type = header.e_type;
    if (!check_header(object, &header))
        return object;
    read_segments(object, &header);
    survey_segments(object);
    object->is_program = object->type == ET_EXEC || (object->flags_1 & DF_1_PIE);
    return object;
}

void object_audit(struct object *object) {
    if (!object->defect.cause && !image_names_fit(object->strings, object->strings_size))
        image_refuse(object, "corrupt", "has a name longer than the limit of %d bytes",
                     OBJECT_MAX_NAME);
    if (object->defect.cause || !object->symbol_count)
        return;
    uint32_t last_name = 0, last_import = 0;
    for (uint32_t s = 0; s < object->symbol_count; s++) {
        const Elf64_Sym *symbol = &object->symbols[s];
        last_name = symbol->st_name > last_name ? symbol->st_name : last_name;
        last_import = symbol->st_shndx == SHN_UNDEF ? s : last_import;
    }
    object->imports_end = last_import + 1;
    if (last_name >= object->strings_size)
        image_refuse(object, "corrupt", "has a symbol name outside its string table");
}

bool object_is_library(const struct object *object) {
    return !object->defect.cause && !object->is_program;
}

bool object_needs(const struct object *object, const char *name_prefix) {
    for (size_t i = 0; i < object->needed.count; i++)
        if (string_starts(object->needed.items[i], name_prefix))
            return true;
    return false;
}
