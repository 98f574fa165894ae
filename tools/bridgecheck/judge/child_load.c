#include "judge/child_load.h"

#include "common/child.h"

#include <dlfcn.h>
#include <stdio.h>

// A static program has no dlopen worth the name.
#ifndef BRIDGECHECK_STATIC

int child_load_main(int count, char **files) {
    for (int i = 0; i < count; i++) {
        if (!dlopen(files[i], RTLD_NOW | (i + 1 < count ? RTLD_GLOBAL : RTLD_LOCAL))) {
            dprintf(CHILD_REPLY_FD, "\nerror %s\n", dlerror());
            return 1;
        }
    }
    dprintf(CHILD_REPLY_FD, "\ndone\n");
    return 0;
}
#endif
