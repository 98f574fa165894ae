#include "read/impostor.h"

#include <ctype.h>

enum {
    IMPOSTOR_HEAD = 4096
};

static bool has_script_command(const char *text) {
    static const char *const commands[] = {"INPUT", "GROUP", "OUTPUT_FORMAT"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        for (const char *at = text; (at = strstr(at, commands[i])); at++) {
            const char *after = at + strlen(commands[i]);
            bool whole_word = at == text || !isalnum((unsigned char)at[-1]);
            if (whole_word && after[strspn(after, " \t\r\n")] == '(')
                return true;
        }
    }
    return false;
}

// Git and unzip write a link as a file that holds its target where links are not allowed.
static bool is_flattened_link(const char *text, size_t size) {
    return size == strlen(text) && size < 256 && strstr(text, ".so") && !strpbrk(text, " \n");
}

struct defect impostor_identify(struct arena *arena, const unsigned char *bytes, size_t size) {
    static const struct {
        const char *magic, *what;
    } formats[] = {
        {"!<arch>", "a static archive"},
        {"!<thin>", "a static archive"},
        {"MZ", "a Windows binary"},
        {"\xcf\xfa\xed\xfe", "a macOS binary"},
        {"\x1f\x8b", "gzip data"},
        {"PK\x03\x04", "a zip archive or a wheel"},
        {"#!", "a script"},
        {"<!DOCTYPE", "a web page"},
        {"<html", "a web page"},
    };
    if (!size)
        return (struct defect){"empty", "is empty"};
    const char *head =
        arena_copy(arena, (const char *)bytes, size < IMPOSTOR_HEAD ? size : IMPOSTOR_HEAD);
    if (strstr(head, "version https://git-lfs") || strstr(head, "\noid sha256:"))
        return (struct defect){"lfs-pointer", "is a Git LFS pointer, not the library itself"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (string_starts(head, formats[i].magic))
            return (struct defect){"not-elf",
                                   arena_printf(arena, "is %s, not an ELF file", formats[i].what)};
    if (has_script_command(head))
        return (struct defect){"linker-script", "is a linker script, which only the linker reads"};
    if (is_flattened_link(head, size))
        return (struct defect){
            "not-elf", arena_printf(arena, "is a link to %s that was saved as a text file", head)};
    return (struct defect){"not-elf", "is not an ELF file"};
}
