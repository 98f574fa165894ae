// The checker's side of the CMake modules. It is private to them, and changes with each release.
#ifndef CLI_CONFIGURE_H
#define CLI_CONFIGURE_H

#include "cli/command.h"

// bridgecheck --configure symbols|variants|sysroot|QUESTION REQUEST ANSWER
// probe/questions.h lists the questions.
#define CONFIGURE_WORD "--configure"

// Reads the request (probe/request.h), and writes the CMake code that answers it. If the request
// can have no answer, it prints why and fails.
enum status configure_main(struct call *call, int count, char **words);

#endif
