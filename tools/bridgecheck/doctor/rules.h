// The search rules. cmake/detail/find/rules.cmake reads the same file in the same way.
#ifndef DOCTOR_RULES_H
#define DOCTOR_RULES_H

#include "common/text.h"

struct strings rule_values(struct arena *arena, const char *rule);
// What follows "key=" in one of the rule's values, or NULL.
const char *rule_lookup(struct arena *arena, const char *rule, const char *key);
// The rule's absolute paths, below the sysroot if there is one, and with ~ spelled out.
struct strings rule_paths(struct arena *arena, const char *rule, const char *sysroot);
// Every match of `pattern` below the folder, sorted.
struct strings rule_glob(struct arena *arena, const char *folder, const char *pattern);
// The first file below `root` that the rule names, or NULL.
const char *rule_file(struct arena *arena, const char *root, const char *rule);
bool rule_is_file(const char *path);

struct named_folder {
    const char *path; // NULL if the user named none
    const char *source;
};

// The option's value, else that of the first of the rule's variables that is set.
struct named_folder rule_named_folder(struct arena *arena, const char *rule, const char *option,
                                      const char *value);
// The value of a variable of the environment, or "".
const char *rule_environment(const char *name);
// What the first group of an extended regular expression matches, in any case; or NULL.
const char *doctor_capture(struct arena *arena, const char *expression, const char *text);

#endif
