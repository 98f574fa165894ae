// What a user asks for: a line of a manifest, --require, or probe's -s.
#ifndef NAMES_ENTRY_H
#define NAMES_ENTRY_H

#include "names/signature.h"

enum {
    ENTRY_MAX_LENGTH = 16 << 10
};

enum entry_kind {
    ENTRY_SYMBOL,    // a C name or a mangled name
    ENTRY_CXX,       // a C++ name or signature
    ENTRY_GLOB,      // matched against names as they are stored
    ENTRY_CXX_GLOB,  // matched against demangled names
    ENTRY_ATTRIBUTE, // python:name alone
    ENTRY_NEEDED,    // needs:LIBRARY, whose name may be a glob
};

struct entry {
    const char *text; // as it was written
    enum entry_kind kind;
    bool forbidden;      // !entry
    const char *name;    // the symbol or the pattern
    const char *version; // name@VERSION, or NULL
    // It matches as in ld, and an object that defines no versions need not have `version`.
    bool from_script;
    const char *attribute;          // of the imported module, or NULL
    struct signature signatures[2]; // of ENTRY_CXX, for 32-bit and 64-bit objects
};

// Returns NULL, or why the text is no entry.
const char *entry_parse(struct arena *arena, const char *text, struct entry *entry);
// Takes a name from a symbol table as it is.
struct entry entry_of_symbol(const char *name, const char *version);
// Cuts the name out of a loader's or linker's "undefined symbol" message. Other text is kept.
const char *entry_from_message(struct arena *arena, const char *text);
bool entry_is_glob(const struct entry *entry);

#endif
