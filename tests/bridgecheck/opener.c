// Opens its arguments with the real loader, the last one locally, and lists what is then in memory.
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

static int print_object(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    (void)data;
    puts(info->dlpi_name);
    return 0;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (!dlopen(argv[i], i == argc - 1 ? RTLD_NOW : RTLD_NOW | RTLD_GLOBAL)) {
            fputs(dlerror(), stderr);
            return 1;
        }
    }
    return dl_iterate_phdr(print_object, NULL);
}
