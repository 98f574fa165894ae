/* The tools' arenas end the program when memory runs out. A library may not, so it uses them only
 * inside a job, which is abandoned instead. */
#ifndef IXB_EXHAUSTION_H
#define IXB_EXHAUSTION_H

#include <stdbool.h>

/* False if the job was abandoned. A job must hold no lock of its own while it allocates. */
bool run_unless_exhausted(void (*job)(void *context), void *context);

#endif
