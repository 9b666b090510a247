/* Estimating how the Fourier kernel had best hold a pass's lines. */
#ifndef WF_HOST_PASS_STRATEGY_H
#define WF_HOST_PASS_STRATEGY_H

#include "host/pass/pass.h"

/* For a pass that has its lines, and the lane axis that a row batch would have. */
bool wf_gains_by_intraline(const wf_host_pass *pass);

/* For a pass that has its axes, and knows whether it is intraline and whether it is staged. */
wf_strategy wf_estimate_strategy(const wf_host_pass *pass);

#endif
