/* The profile that this process goes by. */
#ifndef IXB_PROFILE_H
#define IXB_PROFILE_H

#include "core/call.h"
#include "core/profile_text.h"

/* What still holds of IXBRIDGE_PROFILE's, the configuration folder's and configure's, in that rank.
 * It is empty if there is none. If the first cannot be used, this has a fault, whose reason is a
 * whole message with the file's path and the remedy. That, and each need of a new trial, is logged
 * once. */
const struct profile *profile_in_force(int32_t device_type);

/* Configure generates these. */
extern const char configured_profile[];   /* its text, or "" */
extern const char configuration_folder[]; /* absolute, or relative to this library's folder */
extern const enum kv_layout usual_layout; /* the one that this build's vendor library takes */

#endif
