// The project's own compile and link commands, from the log of the try_compile() that prints them
// (cmake/detail/probe/commands.cmake).
#ifndef PROBE_COMMANDS_H
#define PROBE_COMMANDS_H

#include "probe/request.h"

struct project_commands {
    struct strings compile;   // without its input and output
    struct strings link;      // up to where its inputs go
    struct strings libraries; // the rest of the link command
    const char *problem;      // why there are no commands, or NULL
};

// With `shared`, the link command makes a shared object and not a program.
struct project_commands commands_read(const struct request *request, bool shared);
// The whole link command, for these inputs.
struct strings commands_link(struct arena *arena, const struct project_commands *commands,
                             const struct strings *inputs);

#endif
