// C++ names as people write them.
#ifndef RENDER_SHORTEN_H
#define RENDER_SHORTEN_H

#include "common/text.h"

// Drops default template arguments, and uses aliases such as std::string.
const char *shorten_name(struct arena *arena, const char *demangled);

#endif
