// A check_bridge_variants() call. cmake/CheckBridgeVariants.cmake describes its arguments.
#ifndef PROBE_VARIANTS_H
#define PROBE_VARIANTS_H

#include "probe/commands.h"
#include "probe/job.h"

// In a COMPILER, this word parts one command from the next.
#define VARIANT_THEN "@then"

struct variant {
    const char *name;
    struct strings compiler, options, definitions, includes, link_options;
};

struct variants_call {
    const char *variable;
    struct map given;      // from each keyword to the words after it, as a struct strings
    struct variant common; // the settings ahead of the first VARIANT
    struct {
        LIST_OF(struct variant);
    } variants;
};

// Refuses the job if the call is wrong.
struct variants_call variants_read(struct job *job);
bool variants_has(const struct variants_call *call, const char *keyword);
struct strings variants_words(const struct variants_call *call, const char *keyword);
// The keyword's one value; "" if it has none.
const char *variants_value(const struct variants_call *call, const char *keyword);
bool variants_use_project_compiler(const struct variants_call *call, const struct variant *variant);
// The words of the commands that build it. <OUTPUT> stands for the file that they must write.
struct strings variant_commands(struct arena *arena, const struct variants_call *call,
                                const struct variant *variant, const char *source,
                                const struct project_commands *project);

// Builds a variant, or recalls how that went. Each returns why it failed, or NULL.
const char *variant_build(struct job *job, const struct strings *commands,
                          const struct strings *depends, const char **built);
const char *variant_run(struct job *job, const struct variants_call *call, const char *program,
                        const char **output);
// `whose` is the reference's name, or "EXPECT".
const char *variant_difference(struct arena *arena, const char *output, const char *expected,
                               const char *whose);

#endif
