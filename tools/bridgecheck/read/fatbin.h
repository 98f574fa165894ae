// The device code that a CUDA-style compiler has embedded in an object.
#ifndef READ_FATBIN_H
#define READ_FATBIN_H

#include "read/object.h"

struct device_code {
    bool present;
    // Such as ivcore10, sm_90a, or compute_80 for PTX. Empty if the code is of an unknown form.
    struct strings architectures;
    // Those of each of CoreX's fat binaries; none if they cannot be told apart. NVIDIA's libraries
    // mix architectures on purpose, and pick among them as they run.
    struct {
        LIST_OF(struct strings);
    } parts;
};

struct device_code fatbin_read(struct arena *arena, const struct object *object);

#endif
