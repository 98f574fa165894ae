#include "names/key.h"

#include "names/demangle.h"
#include "names/tokens.h"

static struct key whole_key(const char *text) {
    return (struct key){text, strlen(text)};
}

bool key_equal(struct key a, struct key b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

struct key key_read_identifier(const char **at) {
    const char *start = *at;
    size_t length = 0;
    for (; *start >= '0' && *start <= '9' && length <= DEMANGLE_MAX_NAME; start++)
        length = 10 * length + (size_t)(*start - '0');
    if (!length || length > DEMANGLE_MAX_NAME || strnlen(start, length) < length)
        return whole_key("");
    *at = start + length;
    return (struct key){start, length};
}

static const char *abbreviated_class(char letter) {
    static const char letters[] = "abside";
    static const char *const classes[] = {"allocator", "basic_string", "basic_string",
                                          "basic_istream", "basic_iostream"};
    if (letter == 'o')
        return "basic_ostream";
    const char *found = letter ? memchr(letters, letter, COUNT_OF(classes)) : NULL;
    return found ? classes[found - letters] : "";
}

struct key key_of_symbol(const char *name) {
    if (!demangle_applies(name))
        return whole_key(name);
    const char *at = name + 2;
    if (at[0] == 'T' && at[1] && strchr("VTIS", at[1])) // vtable, VTT, typeinfo and its name
        at += 2;
    bool nested = *at == 'N';
    at += nested ? 1 + strspn(at + 1, "rVKRO") : 0;
    if (at[0] == 'S' && at[1] != 't')
        return whole_key(abbreviated_class(at[1]));
    at += at[0] == 'S' ? 2 : 0;
    struct key key = whole_key("");
    do {
        at += *at == 'L'; // internal linkage
        struct key identifier = key_read_identifier(&at);
        if (!identifier.length)
            break;
        if (!key_equal(identifier, whole_key("__cxx11")))
            key = identifier;
        for (bool tagged = true; tagged && *at == 'B';) { // ABI tags
            at++;
            tagged = key_read_identifier(&at).length > 0;
        }
    } while (nested);
    return key;
}

struct key key_of_signature(const struct signature *signature) {
    struct key key = whole_key("");
    for (const char *at = signature->name; *at && !strchr("<({", *at) && !token_is_operator(at);) {
        size_t length = token_word_length(at);
        if (length)
            key = (struct key){at, length};
        at += length ? length : 1;
    }
    // Of std::operator<< there is no identifier in the mangled name.
    bool only_std = key_equal(key, whole_key("std")) && key.text == signature->name;
    return only_std ? whole_key("") : key;
}
