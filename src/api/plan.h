/* What a plan holds. */
#ifndef WF_API_PLAN_H
#define WF_API_PLAN_H

#include "runner/flights.h"

/* The arrays of two entries are indexed by wefft_side. */
struct wefft_plan {
    wf_team team;
    wf_outline outline; /* its options say what was chosen */
    wf_view view[2];
    wf_region *given_regions[2]; /* every rank's; NULL for default boxes */
    const wf_platform *platform;
    void *context;
    wf_runner runner;
    char options_text[WF_OPTIONS_TEXT_SIZE];
    wefft_setup_time setup_time;
    wf_flight flight;
};

#define WF_REQUIRE_PLAN(plan) WF_TRY((plan) ? WEFFT_OK : wf_fail(WEFFT_INVALID, "the plan is NULL"))

#define WF_REQUIRE_IDLE(plan)                                                                      \
    WF_TRY((plan)->flight.runner                                                                   \
               ? wf_fail(WEFFT_BUSY, "the plan has a run in flight; end it with wefft_wait")       \
               : WEFFT_OK)

#endif
