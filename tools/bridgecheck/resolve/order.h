// The order in which the loader relocates the objects of one stage.
#ifndef RESOLVE_ORDER_H
#define RESOLVE_ORDER_H

#include "resolve/closure.h"

// Only the objects that the stage brings in. Each comes after the libraries that it needs.
struct scope order_of_relocation(const struct closure *closure, const struct stage *stage);

#endif
