// Memory, a stream and events on the card, from the CUDA runtime that the bridge itself loaded.
// Functions that take a device type do the same in host memory for IXB_DEVICE_CPU.
// A `const char *` result is NULL, or the runtime's message.
#ifndef TRIAL_WORKER_CARD_H
#define TRIAL_WORKER_CARD_H

#include "ixbridge.h"

bool card_has_runtime(void);
// Starts the card, once. Fails if it is absent, busy or full.
const char *card_open(void);
// Its capability and name, such as "7.1 Iluvatar BI-V150".
const char *card_describe(void);

// These need an open card.
// False if the runtime has no such streams. The default stream then keeps in step with ours.
bool card_stream_is_non_blocking(void);
void card_wait_for_all_streams(void);
// Queues a fill with zeros.
void card_clear(void *memory, size_t bytes);
// Queues about a millisecond of work.
void card_delay_stream(void);

ixb_stream memory_stream(int32_t device_type);
// Aligned to 256 bytes; NULL if there is none left.
void *memory_acquire(int32_t device_type, size_t bytes);
void memory_release(int32_t device_type, void *memory);
// Waits for the trial's own stream, and for no other.
const char *memory_drain(int32_t device_type);
const char *memory_upload(int32_t device_type, void *to, const void *from, size_t bytes);
const char *memory_download(int32_t device_type, void *to, const void *from, size_t bytes);
// Queues a copy within that memory.
void memory_copy(int32_t device_type, void *to, const void *from, size_t bytes);

const char *event_create(void **event);
void event_record(void *event);
// Waits for `end`. NaN on failure.
double event_seconds(void *start, void *end);

#endif
