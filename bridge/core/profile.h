/* The profile that this process goes by. */
#ifndef IXB_PROFILE_H
#define IXB_PROFILE_H

#include "core/call.h"
#include "core/profile_text.h"

/* The first one that is sound and not stale: IXBRIDGE_PROFILE's, the configuration folder's, or
 * configure's. NULL if there is none, or if it is for device memory and tried another kind of card.
 * Each one that is passed over is logged; for the card, every time. */
const struct profile *profile_in_force(int32_t device_type);

/* Configure generates these. */
extern const char configured_profile[];   /* its text, or "" */
extern const char configuration_folder[]; /* absolute, or relative to this library's folder */
extern const enum kv_layout usual_layout; /* the one that this build's vendor library takes */

#endif
