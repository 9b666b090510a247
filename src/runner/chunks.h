/* Running one chunk of a step, and keeping a run's first failure. */
#ifndef WF_RUNNER_CHUNKS_H
#define WF_RUNNER_CHUNKS_H

#include "runner/runner.h"

/* Keeps the status and this thread's message, if they are those of the run's first failure. */
void wf_run_note(wf_run *run, wefft_status status);

/* Of the run's direction, on the memory that `buffers` names. */
wefft_status wf_sweep_chunk(wf_runner *runner, char *const buffers[WF_BUFFERS], int step,
                            int chunk);

#endif
