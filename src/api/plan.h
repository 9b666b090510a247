/* What a plan holds. */
#ifndef WF_API_PLAN_H
#define WF_API_PLAN_H

#include "runner/flights.h"
#include "runner/products.h"
#include "runner/runners.h"

struct wefft_plan {
    wf_request request; /* the plan owns its team and its given regions */
    wf_assembly assembly;
    char options_text[WF_OPTIONS_TEXT_SIZE];
    wefft_setup_time setup_time;
    wf_flight flight;

    bool is_sharer; /* another plan may have its workspace too */
    wefft_plan *next_sharer;
};

static inline void wf_enter(const wefft_plan *plan) {
    plan->assembly.platform->enter(plan->assembly.context);
}

static inline void wf_leave(const wefft_plan *plan) {
    plan->assembly.platform->leave(plan->assembly.context);
}

#define WF_REQUIRE_PLAN(plan) WF_TRY((plan) ? WEFFT_OK : wf_fail(WEFFT_INVALID, "the plan is NULL"))

#define WF_REQUIRE_IDLE(plan)                                                                      \
    WF_TRY((plan)->flight.runner                                                                   \
               ? wf_fail(WEFFT_BUSY, "the plan has a run in flight; end it with wefft_wait")       \
               : WEFFT_OK)

#endif
