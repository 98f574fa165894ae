// Files that configure reads too. The build copies them in, so that each has one home.
#ifndef DOCTOR_EMBEDDED_H
#define DOCTOR_EMBEDDED_H

extern const char doctor_candidates[];     // bridge/candidates.txt
extern const char doctor_search_rules[];   // cmake/detail/find/search_rules.txt
extern const char doctor_inspect_python[]; // cmake/detail/find/inspect_python.py
extern const char doctor_try_imports[];    // try_imports.py

#endif
