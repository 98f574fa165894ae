/* What configure or the CPU would decide, fixed for the unit tests. */
#include "core/profile.h"
#include "host/vector.h"

const struct vector_maps *vector_maps = &vector_maps_baseline;
const struct vector_products *vector_products = &vector_products_baseline;
const struct vector_sums *vector_sums = &vector_sums_baseline;

const char configured_profile[] = "";
const char configuration_folder[] = "no-configuration";
const enum kv_layout usual_layout = KV_HND;

const char *ixb_version(void) {
    return "0";
}

const char *ixb_build_record(void) {
    return "ixbridge-build-record 1\n";
}
