// Lists of exports that other tools write: `nm -D`, Debian's symbols files, Windows' .def files.
#ifndef NAMES_EXPORT_LIST_H
#define NAMES_EXPORT_LIST_H

#include "names/manifest.h"

// Reads one line of such a list, without its line end. Returns NULL, or what is wrong.
typedef const char *export_list_reader(struct arena *arena, char *line, struct manifest *into);

// The reader for the text's kind of list; NULL if it is none of them.
export_list_reader *export_list_detect(const char *text);

#endif
