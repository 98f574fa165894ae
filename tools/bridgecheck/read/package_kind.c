#include "read/package_kind.h"

#include "common/path.h"

#include <fnmatch.h>

enum package_kind package_kind_of(const char *path) {
    static const char tarballs[] = ".tar .tgz .tbz2 .txz .tar.gz .tar.bz2 .tar.xz "
                                   ".tar.zst .tar.lz .tar.lz4 .tar.lzma .tar.Z";
    static const char *const endings[] = {[PACKAGE_WHEEL] = ".whl",
                                          [PACKAGE_DEB] = ".deb",
                                          [PACKAGE_RPM] = ".rpm",
                                          [PACKAGE_CONDA] = ".conda",
                                          [PACKAGE_TARBALL] = tarballs};
    const char *ending = strrchr(path_name(path), '.');
    if (ending && ending - path >= 4 && string_starts(ending - 4, ".tar"))
        ending -= 4;
    if (!ending || strlen(ending) < strlen(".deb")) // as are .so, .py and most others of a tree
        return PACKAGE_NONE;
    for (enum package_kind kind = PACKAGE_WHEEL; kind <= PACKAGE_TARBALL; kind++)
        if (string_among(ending, endings[kind]))
            return path_is_folder(path) ? PACKAGE_NONE : kind;
    return PACKAGE_NONE;
}

size_t package_stem_length(const char *name) {
    size_t length = 0;
    while (name[length] && fnmatch("[-_]?(v)[0-9]*", name + length, FNM_EXTMATCH) != 0)
        length++;
    return length;
}
