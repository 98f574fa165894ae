// Finds the libraries in files and folders: each real file once, however many links reach it.
#ifndef READ_SCAN_H
#define READ_SCAN_H

#include "read/store.h"

// Starts as {.store = ...}.
struct scan {
    struct store *store;
    void (*progress)(size_t libraries, const char *folder); // may be NULL
    struct strings exclusions; // globs of the files and folders to leave out
    bool each_origin; // a hard link in another folder is another file, if the file uses $ORIGIN

    struct libraries sound;     // libraries, and programs that were named
    struct libraries programs;  // programs in folders
    struct libraries refused;   // named files that have a defect
    struct libraries damaged;   // files in folders that are named as libraries and are broken
    struct libraries impostors; // named as libraries too, but of another format or broken links
    struct libraries aliases;   // the further names of the sound ones
    struct strings unreadable;  // what a folder holds that could not be opened
    size_t passed_over;         // the other files in folders

    size_t met; // libraries and programs, and folders that were searched before; repeats count
    struct strings packages; // those in folders and in other packages, which are not opened
    size_t left_out;         // libraries in folders that a snapshot only names
    size_t excluded;         // files and folders
    struct map seen;
};

// False, with errno, if the path itself cannot be opened.
bool scan_add(struct scan *scan, const char *path);
// Takes a file of the overlay as it would one in a folder. `name` is its path in its package.
void scan_add_member(struct scan *scan, const char *path, const char *name);
bool scan_name_is_library(const char *name);

#endif
