/* Whether two views share memory. */
#ifndef IXB_OVERLAP_H
#define IXB_OVERLAP_H

#include "core/view.h"

/* Exact, so that slices whose rows interleave, as Q and K of one tensor do, are told apart. */
bool views_overlap(const struct view *a, const struct view *b);

/* The same elements in the same order. */
bool views_coincide(const struct view *a, const struct view *b);

#endif
