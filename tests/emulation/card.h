/* What the parts of the emulated runtime share. */
#ifndef EMULATION_CARD_H
#define EMULATION_CARD_H

#include "emulation.h"

/* Keeps a failure for cudaGetLastError, and returns it. */
cudaError_t card_result(cudaError_t error);

/* Why the card takes no work, or cudaSuccess. */
cudaError_t card_fault(void);

bool card_is(const char *state);
int card_current_device(void);

/* For calls that wait for the card or change its memory map: they spoil a graph being captured. */
cudaError_t capture_forbid(void);

/* Whether the stream holds work that runs only once the host waits for it. */
bool stream_has_pending_work(cudaStream_t stream);
/* Runs the deferred work of one stream, or of all for NULL. */
cudaError_t streams_finish(cudaStream_t only);

/* Runs every block of a launch. Fails where threads disagree about a barrier or shuffle. */
cudaError_t grid_run(const struct emulation_launch *launch);

/* Does one warp's matrix instruction. False if the warp has another width than the instruction. */
bool matrix_multiply(struct emulation_fragments *const *lanes, unsigned count);

#endif
