// The kinds of job. Each replies with the records named here, and then with `finished`. Any may
// reply `fatal REASON` instead.
#ifndef TRIAL_WORKER_JOBS_H
#define TRIAL_WORKER_JOBS_H

#include "job.h"

// record LINE; fact KEY VALUE; library NAME FINGERPRINT;
// candidate OP NAME PROVIDER SERVING-CASES SYMBOL LIBRARY
void job_describe(void);

// card NON-BLOCKING DESCRIPTION, or no-card REASON; no-clock NAME REASON;
// clock NAME STEP COST SAMPLES
void job_clocks(void);

// For its one candidate: preparing CASE; calling CASE CANDIDATE INPUT;
// refusal CASE CANDIDATE SIZE LEAST MOST MESSAGE; verdict CASE CANDIDATE VERDICT INPUTS DETAIL
void job_check(const struct job *job);

// Those of job_check, but a verdict only for a wrong one; and time CASE CANDIDATE SHAPE SPREAD;
// copy CASE SHAPE BYTES SECONDS EMPTY-SECONDS; stage CASE SHAPE OP CANDIDATE SECONDS; timed CASE
void job_time(const struct job *job);

#endif
