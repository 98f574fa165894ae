/* A program that loads the bridge as a plug-in: open, one call large enough for threads, close. */
#define _POSIX_C_SOURCE 200809L
#include "ixbridge.h"

#include <dlfcn.h>
#include <time.h>

enum {
    ROWS = 512,
    WIDTH = 1024,
};

static float rows[ROWS][WIDTH], weights[WIDTH];

int main(int argc, char **argv) {
    int64_t shape[] = {ROWS, WIDTH};
    ixb_tensor x = {.data = rows,
                    .device = {IXB_DEVICE_CPU, 0},
                    .ndim = 2,
                    .dtype = {IXB_TYPE_FLOAT, 32, 1},
                    .shape = shape};
    ixb_tensor weight = x;
    weight.data = weights;
    weight.ndim = 1;
    weight.shape = &shape[1];
    for (int round = 0; round < 10; round++) {
        void *bridge = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
        if (!bridge)
            return 2;
        __typeof__(ixb_rms_norm) *norm = (__typeof__(norm))dlsym(bridge, "ixb_rms_norm");
        if (norm(&x, &x, &weight, 1e-6, NULL) != IXB_OK || dlclose(bridge) != 0)
            return 3;
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    return 0;
}
