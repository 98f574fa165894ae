// Ends a run that cannot go on with an answer and status 2, where it would else just die.
#ifndef CLI_LAST_RESORT_H
#define CLI_LAST_RESORT_H

#include "cli/command.h"

// For when memory runs out, and for when a mapped file is overwritten.
void last_resort_install(struct call *call);

#endif
