#include "probe/commands.h"

#include "probe/pattern.h"

// Each word is printed as "@<kind>=<word>@end". The log also echoes the format that does so.
static struct strings printed_words(struct arena *arena, const char *log, const char *kind) {
    const char *opening = arena_printf(arena, "@%s=", kind);
    const char *echo = arena_printf(arena, "%s%%s@end", opening);
    const char *at = strstr(string_replace(arena, log, echo, ""), opening), *end = NULL;
    struct strings words = {0};
    for (; at && string_starts(at, opening) && (end = strstr(at, "@end")); at = end + 4) {
        const char *word = at + strlen(opening);
        if (end > word)
            strings_add(arena, &words, arena_copy(arena, word, (size_t)(end - word)));
    }
    return words;
}

struct project_commands commands_read(const struct request *request, bool shared) {
    struct arena *arena = request->arena;
    const char *log = request_value(request, "printed");
    struct project_commands commands = {.compile = printed_words(arena, log, "compile")};
    struct strings link = printed_words(arena, log, "link"), *part = &commands.link;
    if (!commands.compile.count || !link.count) {
        const char *line = pattern_group(arena, log, "^.*(No rule to make|error:).*$", 0);
        commands.problem = arena_printf(arena, "CMake has no link command for these libraries: %s",
                                        line ? line : "");
        return commands;
    }
    // Otherwise gcc lists headers by their resolved paths, and a repointed link goes unseen.
    if (string_equal(request_value(request, "compiler-id"), "GNU"))
        strings_add(arena, &commands.compile, "-fno-canonical-system-headers");
    for (size_t i = 0; i < link.count; i++)
        if (string_equal(link.items[i], "@objects"))
            part = &commands.libraries;
        else if (!shared || !string_among(link.items[i], "-pie -no-pie"))
            strings_add(arena, part, link.items[i]);
    if (shared)
        strings_add(arena, &commands.link, "-shared");
    return commands;
}

struct strings commands_link(struct arena *arena, const struct project_commands *commands,
                             const struct strings *inputs) {
    struct strings command = {0};
    strings_add_all(arena, &command, &commands->link);
    strings_add_all(arena, &command, inputs);
    strings_add_all(arena, &command, &commands->libraries);
    return command;
}
