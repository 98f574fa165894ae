#include "listing/disassembly.h"

#include "common/child.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DISASSEMBLY_SECONDS = 600,
    EM_COREX = 248,
};

struct redirected {
    const char *const *argv;
    FILE *input, *output; // the input may be NULL
};

// Clear of CHILD_REPLY_FD, which a child has replaced before it runs any code of ours.
static FILE *scratch_file(void) {
    FILE *first = tmpfile();
    if (!first || fileno(first) > CHILD_REPLY_FD)
        return first;
    FILE *moved = fdopen(fcntl(fileno(first), F_DUPFD_CLOEXEC, CHILD_REPLY_FD + 1), "w+");
    fclose(first);
    return moved;
}

// A library's disassembly is far more than child_run keeps, so it goes to a file.
static int run_redirected(void *argument) {
    const struct redirected *command = argument;
    if (command->input)
        dup2(fileno(command->input), STDIN_FILENO);
    dup2(fileno(command->output), STDOUT_FILENO);
    execvp(command->argv[0], (char *const *)command->argv);
    fprintf(stderr, "%s\n", strerror(errno));
    return 127;
}

static bool name_matches(const char *name, const struct strings *patterns) {
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        if (*pattern == '^' ? string_equal(name, pattern + 1) : strstr(name, pattern) != NULL)
            return true;
    }
    return false;
}

// "0000000000004a10 <name>:" from objdump, or "Function : name" from cuobjdump.
static bool read_heading(struct arena *arena, const char *line, struct function *function) {
    const char *label = strstr(line, "Function : ");
    size_t digits = strspn(line, "0123456789abcdef");
    if (label) {
        function->name = string_trim(arena, label + strlen("Function : "));
    } else if (digits && string_starts(line + digits, " <") && string_ends(line, ">:")) {
        function->name = arena_copy(arena, line + digits + 2, strlen(line) - digits - 4);
        function->place = arena_printf(arena, "0x%llx", strtoull(line, NULL, 16));
    } else {
        return false;
    }
    return true;
}

// "  4a10:\tvmulps ..." from objdump, or "  /*0010*/  FMUL R0, ... ;" from cuobjdump. Else NULL.
static const char *read_instruction(struct arena *arena, const char *line) {
    line += strspn(line, " \t");
    line += string_starts(line, "/*") ? 2 : 0;
    size_t digits = strspn(line, "0123456789abcdef");
    bool is_nvidia = string_starts(line + digits, "*/");
    if (!digits || !(is_nvidia || line[digits] == ':'))
        return NULL;
    const char *start = line + digits + (is_nvidia ? 2 : 1);
    const char *text = arena_copy(arena, start, strcspn(start, is_nvidia ? ";" : ""));
    text = string_trim(arena, string_replace(arena, text, "\t", " "));
    return *text ? text : NULL;
}

static void read_functions(struct arena *arena, FILE *text, enum instruction_set isa,
                           const struct strings *patterns, struct functions *found) {
    struct function next = {.place = "", .isa = isa};
    bool is_wanted = false;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, text) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *target = isa == ISA_NVIDIA ? strstr(line, "code for ") : NULL;
        const char *instruction = is_wanted ? read_instruction(arena, line) : NULL;
        if (target) {
            next.place = arena_string(arena, target + strlen("code for "));
        } else if (instruction) {
            strings_add(arena, &found->items[found->count - 1].instructions, instruction);
        } else if (read_heading(arena, line, &next)) {
            is_wanted = !string_ends(next.name, "@plt") && name_matches(next.name, patterns);
            if (is_wanted)
                LIST_PUSH(arena, found, next);
        }
    }
    free(line);
}

static const char *disassemble_from(struct arena *arena, const char *program, const char *file,
                                    FILE *input, enum instruction_set isa,
                                    const struct strings *patterns, struct functions *found) {
    const char *const objdump[] = {program, "-d", "-C", "--no-show-raw-insn", file, NULL};
    const char *const cuobjdump[] = {program, "-sass", file, NULL};
    struct redirected command = {isa == ISA_NVIDIA ? cuobjdump : objdump, input, scratch_file()};
    if (!command.output)
        return arena_printf(arena, "no temporary file can be written: %s", strerror(errno));
    struct child_request request = {
        .function = run_redirected, .argument = &command, .seconds = DISASSEMBLY_SECONDS};
    struct child_result child = child_run(arena, &request);
    rewind(command.output);
    read_functions(arena, command.output, isa, patterns, found);
    fclose(command.output);
    if (child_succeeded(&child))
        return NULL;
    return arena_printf(arena, "%s %s: %s", program, child_describe(arena, &child),
                        child_last_line(arena, &child.errors));
}

const char *disassemble(struct arena *arena, const char *program, const char *file,
                        enum instruction_set isa, const struct strings *patterns,
                        struct functions *found) {
    return disassemble_from(arena, program, file, NULL, isa, patterns, found);
}

// 0 unless a whole device image starts there. An image need not be aligned, and ends with its table
// of sections or of segments.
static size_t image_size(const char *start, size_t left) {
    Elf64_Ehdr header;
    if (left < sizeof header)
        return 0;
    memcpy(&header, start, sizeof header);
    if (header.e_machine != EM_COREX || header.e_shoff > left || header.e_phoff > left)
        return 0;
    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    size_t size = sections > segments ? sections : segments;
    return size <= left ? size : 0;
}

static const char *disassemble_image(struct arena *arena, const char *program, const char *start,
                                     size_t size, const struct strings *patterns,
                                     struct functions *found) {
    FILE *image = scratch_file();
    const char *problem = "no temporary file can be written";
    if (image && fwrite(start, 1, size, image) == size && fseek(image, 0, SEEK_SET) == 0)
        problem =
            disassemble_from(arena, program, "/dev/stdin", image, ISA_UNKNOWN, patterns, found);
    if (image)
        fclose(image);
    return problem;
}

const char *disassemble_embedded(struct arena *arena, const char *program, const char *file,
                                 const struct strings *patterns, struct functions *found,
                                 size_t *images) {
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    struct stat facts = {0};
    const char *bytes = MAP_FAILED; // NOLINT(performance-no-int-to-ptr)
    if (descriptor >= 0 && fstat(descriptor, &facts) == 0)
        bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    const char *problem = bytes == MAP_FAILED // NOLINT(performance-no-int-to-ptr)
                              ? arena_printf(arena, "%s cannot be read: %s", file, strerror(errno))
                              : NULL;
    if (descriptor >= 0)
        close(descriptor);
    if (problem)
        return problem;
    const char *end = bytes + facts.st_size;
    for (const char *at = bytes; !problem && (at = memmem(at, (size_t)(end - at), ELFMAG, SELFMAG));
         at += SELFMAG) {
        size_t size = image_size(at, (size_t)(end - at));
        *images += size > 0;
        if (size > 0)
            problem = disassemble_image(arena, program, at, size, patterns, found);
    }
    munmap((void *)bytes, (size_t)facts.st_size);
    return problem;
}
