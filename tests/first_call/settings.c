#include "settings.h"

#include "core/profile.h"

char test_build_record[128] = "ixbridge-build-record 1\n";

const char configured_profile[] = "";
const char configuration_folder[] = "no-configuration";
const enum kv_layout usual_layout = KV_HND;

const char *ixb_version(void) {
    return "0";
}

const char *ixb_build_record(void) {
    return test_build_record;
}
