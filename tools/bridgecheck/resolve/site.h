// The folders that an interpreter imports packages from, worked out from the files around it.
#ifndef RESOLVE_SITE_H
#define RESOLVE_SITE_H

#include "resolve/system.h"

// PYTHONPATH, then the site folders of system->python and what their .pth files add. Where no
// interpreter is known, the folders above `module` take the place of the site folders, and
// PYTHONPATH counts only if it is `hosted` by Python for certain.
struct strings site_folders(const struct system *system, const char *module, bool hosted);
// The folder above the interpreter's bin.
const char *site_prefix(struct arena *arena, const struct interpreter *python);
// Where pip would install for system->python under that prefix.
const char *site_for_wheels(const struct system *system, const char *prefix);
// The minor version that a virtual environment's pyvenv.cfg states; 0 if there is none.
int site_environment_minor(const struct store *store, const char *program);

#endif
