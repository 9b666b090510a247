/* Deferred steps run behind the runner's loop: a chunk at a time while that waits for an exchange,
 * and to their end once it needs their memory. See planner/overlap.h. */
#ifndef WF_RUNNER_DEFERRED_H
#define WF_RUNNER_DEFERRED_H

#include "runner/runner.h"

/* As the run's step begins, and before anything else touches its memory. Returns whether the step
 * is deferred, and so needs nothing more from the caller. */
bool wf_deferred_begin_step(wf_runner *runner);

/* While the run's step waits for its transports. Runs one chunk, and returns whether any was ready.
 */
bool wf_deferred_advance(wf_runner *runner);

#endif
