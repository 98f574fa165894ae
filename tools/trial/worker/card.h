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

ixb_stream memory_stream(int32_t device_type);
// Aligned to 256 bytes; NULL if there is none left.
void *memory_acquire(int32_t device_type, size_t bytes);
void memory_release(int32_t device_type, void *memory);
// Waits until all work is done.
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
