/* The four-step method, for lines that are too long for a tile to stay in the cache. Each line is
 * taken on its own, seen as a matrix, and transformed in two levels whose short lines fill the
 * lanes. */
#ifndef WF_HOST_FOUR_STEP_FOUR_STEP_PASS_H
#define WF_HOST_FOUR_STEP_FOUR_STEP_PASS_H

#include "host/pass/pass.h"

enum { WF_LONGEST_TILE = 8192 };
_Static_assert((int)WF_LONGEST_TWIDDLED_PASS <= WF_LONGEST_TILE, "only tiles take a twiddle");

typedef struct wf_four_step_pass wf_four_step_pass;

/* Follows from the problem alone, as the same bits require. */
bool wf_needs_four_step(const wf_pass *pass);

/* Above 1 if the lines of `region` are best taken one at a time, each by so many threads. */
int wf_threads_per_line(const wf_pass *pass, const wf_region *region, int threads);

/* So many `workers` run jobs at once, each in a scratch of its own. A lone one may spread each line
 * over threads. Whatever the status, *made is passed to wf_four_step_pass_free, which takes NULL.
 */
wefft_status wf_four_step_pass_make(const wf_pass_request *request, int workers,
                                    int threads_per_line, wf_four_step_pass **made);
void wf_four_step_pass_free(wf_four_step_pass *pass);

int64_t wf_four_step_pass_scratch_bytes(const wf_four_step_pass *pass);

/* A job's panels are bundles of a few lines, or of one. */
int64_t wf_bundle_count(const wf_four_step_pass *pass, const wf_region *region);
void wf_four_step_pass_run(const wf_four_step_pass *pass, const wf_pass_job *job);

#endif
