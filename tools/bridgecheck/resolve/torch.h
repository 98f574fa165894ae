// An installed torch, and what `import torch` opens.
#ifndef RESOLVE_TORCH_H
#define RESOLVE_TORCH_H

#include "resolve/system.h"

// A torch that preloads from NVIDIA's wheels has this word in its __init__.py.
#define TORCH_WHEELS_WORD "nvidia"

struct torch_files {
    const char *package;
    const char *global_dependencies; // opened first, with RTLD_GLOBAL; may be NULL
    const char *extension;           // torch._C
    struct strings search_path;      // sys.path, along which torch looks for NVIDIA's wheels
};

// The torch that is imported before `file`. Without an interpreter, only a file that is `hosted`
// by Python for certain takes a torch from PYTHONPATH. False for torch's own files.
bool torch_find(struct system *system, struct library file, bool hosted, struct torch_files *torch);
// The library folders of NVIDIA's wheels, if this torch preloads from them when its run path fails.
struct strings torch_wheel_folders(const struct store *store, const struct torch_files *torch);
// As "2.7.1+cpu"; NULL if the package does not say.
const char *torch_version(const struct store *store, const char *package);
// Whether the name is one that torch itself ships. libtorch_npu.so and its like are not.
bool torch_ships(const char *library);

#endif
