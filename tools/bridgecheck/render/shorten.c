#include "render/shorten.h"

// The length of the default argument at `at`, with its comma; 0 if none starts there.
static size_t default_argument_length(const char *at) {
    static const char *const defaults[] = {"allocator<",
                                           "char_traits<",
                                           "less<",
                                           "hash<",
                                           "equal_to<",
                                           "default_delete<",
                                           "c10::detail::intrusive_target_default_null_type<"};
    if (!string_starts(at, ", "))
        return 0;
    const char *end = at + strlen(", ");
    end += string_starts(end, "std::") ? strlen("std::") : 0;
    end += string_starts(end, "__1::") ? strlen("__1::") : 0;
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (!string_starts(end, defaults[i]))
            continue;
        end += strlen(defaults[i]);
        for (int depth = 1; depth && *end; end++)
            depth += (*end == '<') - (*end == '>');
        return (size_t)(end - at);
    }
    return 0;
}

const char *shorten_name(struct arena *arena, const char *demangled) {
    static const char *const aliases[][2] = {
        {" >", ">"},
        {"basic_string<char>", "string"},
        {"basic_string_view<char>", "string_view"},
        {"basic_ostream<char>", "ostream"},
        {"basic_istream<char>", "istream"},
        {"c10::ArrayRef<long>", "c10::IntArrayRef"},
        {"c10::ArrayRef<c10::SymInt>", "c10::SymIntArrayRef"},
    };
    struct text kept = {.arena = arena};
    int depth = 0;
    for (const char *at = demangled; *at;) {
        size_t dropped = depth > 0 ? default_argument_length(at) : 0;
        depth += (*at == '<') - (*at == '>' && depth > 0);
        text_append(&kept, at, !dropped);
        at += dropped ? dropped : 1;
    }
    const char *name = text_string(&kept);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        name = string_replace(arena, name, aliases[i][0], aliases[i][1]);
    return name;
}
