#include "names/export_list.h"

#include <fnmatch.h>

static bool has_shape(const char *glob, const char *line) {
    char start[80] = ""; // enough to tell, and a long line would make the matching slow
    memcpy(start, line,
           strcspn(line, "\n") < sizeof start ? strcspn(line, "\n") : sizeof start - 1);
    return fnmatch(glob, start, FNM_EXTMATCH) == 0;
}

static const char *read_nm_line(struct arena *arena, char *line, struct manifest *into) {
    if (has_shape("*([ \t])?(#*|[Uwv] *)", line))
        return NULL;
    if (!has_shape("+([0-9a-f]) ?(+([0-9a-f]) )[A-Za-z] ?*", line))
        return "this is no line of `nm -D`, as the first one is; list one library, by that alone";
    // The letter is the first word of one character, after the address and perhaps the size.
    char *letter = strchr(line, ' ') + 1;
    letter = letter[1] == ' ' ? letter : strchr(letter, ' ') + 1;
    bool exported = (*letter >= 'A' && *letter <= 'Z') || strchr("iu", *letter);
    return exported ? manifest_add_entry(arena, into, letter + 2) : NULL;
}

// " (c++)"ns::f()@V1" 1.0" and " f@Base 1.0" are symbols. Base stands for no version.
static const char *read_debian_line(struct arena *arena, char *line, struct manifest *into) {
    if (string_starts(line, "#include"))
        return "#include is not followed; give the file that dpkg-gensymbols writes";
    if (!*line || strchr("#|*", *line))
        return NULL;
    if (*line != ' ')
        return into->entries.count > into->given_apart
                   ? "a second library starts here; keep only one library's part"
                   : NULL;
    line += strspn(line, " ");
    const char *tags = *line == '(' ? strsep(&line, ")") : "";
    if (!line)
        return "its tags have no ')'";
    if (strstr(tags, "optional"))
        return NULL;
    if (*tags && !string_equal(tags, "(c++"))
        return "of the tags, only c++ and optional are read; give the file that dpkg-gensymbols "
               "writes";
    bool quoted = *line == '"';
    line[quoted + strcspn(line + quoted, quoted ? "\"" : " ")] = '\0';
    if (string_ends(line, "@Base"))
        *strrchr(line, '@') = '\0';
    return *line ? manifest_add_entry(arena, into, line + quoted) : NULL;
}

// An export is "name[=internal] [@ordinal] [DATA]...".
static const char *read_def_line(struct arena *arena, char *line, struct manifest *into) {
    line[strcspn(line, ";")] = '\0';
    line += strspn(line, " \t");
    if (has_shape("@(LIBRARY|NAME|DESCRIPTION|VERSION|HEAPSIZE|STACKSIZE)?([ \t]*)", line))
        return NULL;
    if (has_shape("EXPORTS?([ \t]*)", line))
        line += strlen("EXPORTS");
    line += strspn(line, " \t\"");
    line[strcspn(line, " \t=\"")] = '\0';
    if (*line == '?')
        return "this name is mangled for Windows; write it as a C++ name, in a manifest";
    return *line ? manifest_add_entry(arena, into, line) : NULL;
}

export_list_reader *export_list_detect(const char *text) {
    static const struct {
        const char *first_line;
        export_list_reader *reader;
    } kinds[] = {
        {"@([0-9a-f][0-9a-f][0-9a-f][0-9a-f]+([0-9a-f]) *[A-Za-z]|*( )[Uwv]) *", read_nm_line},
        {"+([-+A-Za-z0-9_.]).so*([-.0-9a-z]) @([a-z0-9]|#PACKAGE#)*", read_debian_line},
        {"*([ \t])@(LIBRARY|EXPORTS)?([ \t;]*)", read_def_line},
    };
    while (*text && strchr("#;\n", *text))
        text = strchrnul(text, '\n') + (strchr(text, '\n') != NULL);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (has_shape(kinds[i].first_line, text))
            return kinds[i].reader;
    return NULL;
}
