// The child's side of --load.
#ifndef JUDGE_CHILD_LOAD_H
#define JUDGE_CHILD_LOAD_H

// A load helper is a dynamically linked program that, given this word and some files as its
// arguments, calls child_load_main with the files. Without one, the shell is made to preload them.
#define CHILD_LOAD_WORD "--load-child"

// Opens the last file locally and those before it globally, and answers on CHILD_REPLY_FD.
int child_load_main(int count, char **files);

#endif
