// A symbol that check_bridge_symbols() was asked for, and what is known of it.
#ifndef PROBE_WANTED_H
#define PROBE_WANTED_H

#include "probe/job.h"

// How the compiler is made to name it.
enum form {
    FORM_OWN,    // we declare it, and take its address
    FORM_HEADER, // the address of what the headers declare: a template, or in an inline namespace
    FORM_MEMBER, // the address of a member of a class
    // These three are called, since no address names them.
    FORM_VIRTUAL,
    FORM_CONSTRUCTOR,
    FORM_DESTRUCTOR,
    FORM_SCOPE, // no symbol: this compiles if the name's scope is a class
};

// The last stage that it passed. Only the last is a yes, so a stage that never ran leaves a no.
enum progress {
    PROGRESS_ASKED,
    PROGRESS_FAILED,
    PROGRESS_COMPILED,
    PROGRESS_DEFINED,
    PROGRESS_LINKED,
    PROGRESS_LOADS,
};

struct wanted {
    size_t number; // names it in the generated code
    const char *variable, *name, *type;
    const char *scope, *leaf; // "::v::File" and "size"; the scope may be ""
    enum form form;
    enum progress progress;
    // Each is "" until it is known.
    const char *mangled, *library, *cause, *reason;
};

struct wanted_list {
    LIST_OF(struct wanted *);
};

// NULL if the name is none of that language.
struct wanted *wanted_new(struct arena *arena, bool in_c, const char *name, const char *type);
// The SYMBOL arguments of the job's call.
struct wanted_list wanted_read(struct job *job);

void wanted_pass(struct wanted *symbol, enum progress progress);
void wanted_fail(struct wanted *symbol, const char *cause, const char *reason);
void wanted_pass_all(struct wanted_list symbols, enum progress progress);
void wanted_fail_all(struct wanted_list symbols, const char *cause, const char *reason);
// No answer can be had, and a "no" would be taken for one.
void wanted_refuse(struct job *job, struct wanted *symbol, const char *why);

// Those at that stage.
struct wanted_list wanted_at(struct arena *arena, struct wanted_list symbols,
                             enum progress progress);
// A view of a part, which must not be added to.
struct wanted_list wanted_part(struct wanted_list symbols, size_t start, size_t end);

#endif
