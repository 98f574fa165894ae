// The target system's database of rpms, which only rpm itself can read.
#ifndef PACKAGE_RPM_DATABASE_H
#define PACKAGE_RPM_DATABASE_H

#include "package/package.h"

// The lines that `rpm -q OPTION... -- WORD...` writes; none if the system has no database.
// `*failure` is set if it has one that could not be asked.
struct strings rpm_database_query(const struct store *store, const struct strings *options,
                                  const struct strings *words, const char **failure);
// Whether the system's glibc runs ldconfig for any rpm with these files, as on Fedora and RHEL 8.
bool rpm_database_runs_ldconfig(const struct store *store, const struct installable *package);

#endif
