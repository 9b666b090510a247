/* Products: the calls that go one way, have a pointwise step, and come back. */
#ifndef WF_RUNNER_PRODUCTS_H
#define WF_RUNNER_PRODUCTS_H

#include "runner/instance.h"

/* Collective: like wf_instance_run, for a call with a pointwise step. */
wefft_status wf_instance_run_product(wf_instance *instance, int call,
                                     const wf_pointwise_arguments *pointwise_arguments,
                                     const void *from, void *to, wefft_status status);

#endif
