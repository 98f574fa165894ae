// The code that makes a compiler name a symbol, and that name in the assembly that it writes.
#ifndef PROBE_FORMS_H
#define PROBE_FORMS_H

#include "probe/wanted.h"

// What the code of class members needs ahead of it.
extern const char member_forms[];

// One line, which the compiler's messages call "symbol-<number>".
const char *form_code(struct arena *arena, const struct wanted *symbol, bool in_c);
// The form of a name whose scope is a class.
enum form form_of_member(struct arena *arena, const struct wanted *symbol);
// "" if the code compiled to no reference.
const char *form_mangled_name(struct arena *arena, const struct wanted *symbol,
                              const char *assembly);
// Whether a type's syntax errors stay on its own line: its parentheses and brackets pair up, and it
// can open no block, string or comment.
bool form_is_contained(struct arena *arena, const char *type);

#endif
