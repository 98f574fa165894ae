// Every object that is in memory once a file has been opened, found as glibc finds them.
#ifndef RESOLVE_CLOSURE_H
#define RESOLVE_CLOSURE_H

#include "resolve/search.h"
#include "resolve/torch.h"

// One DT_NEEDED entry, and what became of it.
struct need {
    const char *name;
    const struct loaded *by;
    struct loaded *found; // NULL if it is missing, provided or refused
    struct sighting sighting;
    const char *refusal; // why the sighted file cannot be loaded, or NULL
};

struct loaded {
    struct library library;
    size_t index;       // in the closure
    const char *origin; // $ORIGIN
    struct place place; // where it was found
    const struct loaded *loader;
    const struct stage *stage;
    struct places inherited; // its RPATH and its loaders'
    struct places places;    // where its own needs are looked for
    struct {
        LIST_OF(struct need);
    } needs;
    const struct member *member;  // NULL unless it is a file of a package or stage
    bool preloaded;               // by LD_PRELOAD or ld.so.preload
    bool global;                  // in the scope of all that is opened later
    const struct stage *in_scope; // the latest stage that has it in its scope
};

struct scope {
    LIST_OF(struct loaded *);
};

enum stage_kind {
    STAGE_HOST,    // libc, or the host program, with LD_PRELOAD: what the process starts with
    STAGE_PRELOAD, // --preload
    STAGE_TORCH,   // import torch
    STAGE_TARGET,
};

// The start of the program, or one dlopen.
struct stage {
    enum stage_kind kind;
    struct scope own;    // the opened file and all that it needs, breadth first
    struct scope lookup; // the global scope at that time, then `own`
};

struct closure {
    struct search search;
    struct system *system;
    struct scope objects; // in load order
    struct {
        LIST_OF(struct stage *);
    } stages; // the target's is the last
    struct loaded *target;
    const struct loaded *program; // the interpreter, --host or the target; or NULL
    struct torch_files torch;     // its package is NULL unless it is imported first
    struct {
        LIST_OF(struct need);
    } failed_preloads;

    struct places environment;
    struct places wheels; // NVIDIA's, once torch has had to preload from them
    struct scope global;
    struct map by_name, by_object;
    struct map by_opened_name; // by_name, without the SONAMEs that nothing has asked for
};

// The target must have no defect. A library is taken to be opened with dlopen(RTLD_NOW).
struct closure *closure_build(struct arena *arena, struct system *system, struct library target);
const struct stage *closure_target_stage(const struct closure *closure);
// The object that a version need means; NULL if none was opened by that name.
struct loaded *closure_find(const struct closure *closure, const char *name);
// The object and all that it needs, directly or not.
struct scope closure_below(const struct closure *closure, const struct loaded *root);
// A loaded library, other than `except`, whose name differs from this one only in its release:
// libcudart.so.12 for libcudart.so.11.0. NULL if there is none.
const struct loaded *closure_other_release(const struct closure *closure, const char *name,
                                           const struct object *except);
// Whether one of the user's own DT_NEEDED entries led to the library.
bool closure_links(const struct loaded *user, const struct loaded *library);
// Whether the target itself needs it, directly or not.
bool closure_serves_target(const struct closure *closure, const struct loaded *loaded);
// Whether the target, or a library below it, needs one of torch's.
bool closure_needs_torch(const struct closure *closure);
// The names of the libraries that are absent here and left to the target host.
struct strings closure_provided(const struct closure *closure);

// The first need for each library that the target asks for, in load order.
struct needs {
    LIST_OF(const struct need *);
};
struct needs closure_needs(const struct closure *closure);

#endif
