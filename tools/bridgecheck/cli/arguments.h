// The command line: parsing it, and the help that describes it.
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/command.h"

// The format is needed before all else, so that a wrong call is answered in it too.
enum format arguments_format(int count, char **words);
// Fills the call's options and operands. `words[0]` is the command. False after call_refuse.
bool arguments_parse(struct call *call, int count, char **words);
void arguments_write_help(FILE *out, const struct command *command);

#endif
