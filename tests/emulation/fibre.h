/* Stacks that take turns on one OS thread. swapcontext would cost a system call for each turn. */
#ifndef EMULATION_FIBRE_H
#define EMULATION_FIBRE_H

enum {
    MAX_FIBRES = 1024
};

/* Readies stack `index`, whatever ran on it before, and returns what fibre_switch needs to start
 * it. `entry` must never return. */
void *fibre_prepare(unsigned index, void (*entry)(void));

/* Stores the running fibre in `from`, and resumes `to`. */
void fibre_switch(void **from, void *to);

#endif
