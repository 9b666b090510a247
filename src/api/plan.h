/* What a plan holds. */
#ifndef WF_API_PLAN_H
#define WF_API_PLAN_H

#include "runner/products.h"
#include "runner/progress.h"
#include "runner/runners.h"

struct wefft_plan {
    wf_request request; /* the plan owns its team, its given regions and any source */
    wf_plan_state state;
    wf_instance instance;
    char options_text[WF_OPTIONS_TEXT_SIZE];
    wefft_setup_time setup_time;
    wf_pending_run pending;
    _Atomic unsigned claim; /* the fork generation of the thread that is running it, or zero */
    wf_span spans[2];       /* by side, without an address */
    const void *fitting[2]; /* by side: the last array that was seen to lie within its allocation */

    bool is_sharer; /* another plan may have its workspace too */
    wefft_plan *next_sharer;
};

static inline void wf_enter(const wefft_plan *plan) {
    plan->instance.platform->enter(plan->instance.context);
}

static inline void wf_leave(const wefft_plan *plan) {
    plan->instance.platform->leave(plan->instance.context);
}

#define WF_REQUIRE_PLAN(plan) WF_TRY((plan) ? WEFFT_OK : wf_fail(WEFFT_INVALID, "the plan is NULL"))

#define WF_REQUIRE_IDLE(plan)                                                                      \
    WF_TRY((plan)->pending.runner                                                                  \
               ? wf_fail(WEFFT_BUSY, "the plan has a run in flight; end it with wefft_wait")       \
               : WEFFT_OK)

/* Whether the plan can make a collective call at all, which `action` names, as in "run". If not,
 * all ranks that make the call fail too, and none waits for this one. */
wefft_status wf_check_plan(const wefft_plan *plan, int call, const char *action);

/* The part of that which is about this process. */
wefft_status wf_check_mpi(const wefft_plan *plan, const char *action);

/* Opens a call that is no run, or a run that this rank cannot make; see wf_progress_open_call. */
wefft_status wf_open_call(const wefft_plan *plan, int call, wefft_status status);

/* Comes before a call on a GPU waits for other ranks, which may be waiting for a faulted GPU of
 * this process. The host's calls keep away from CUDA, where a query can spoil a stream's capture.
 */
void wf_release_peers(const wf_platform *platform, bool is_local);

/* Opens a call that cannot fail, and that waits for other ranks only if it releases something
 * together with them. Where they do not make that call, this rank releases it alone. The release
 * stands between the two. */
void wf_begin_release(const wf_team *team, wf_call call, bool waits);
void wf_end_release(void);

#endif
