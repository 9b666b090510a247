/* Running a product, whose runner is made at its first call. */
#include "runner/products.h"

#include "comm/agree.h"
#include "runner/progress.h"
#include "runner/runners.h"

/* A failure leaves the plan working, in the workspace that it had. */
static wefft_status add_product(wf_instance *instance, int call) {
    WF_TRY(wf_open_product(instance, call));
    size_t needed = wf_instance_needs(instance);
    wefft_status status =
        needed <= instance->workspace_bytes
            ? WEFFT_OK
            : wf_fail(
                  WEFFT_INVALID,
                  "this call needs a workspace of %zu bytes, but the given one has %zu; with the "
                  "option products=now, wefft_plan_workspace_bytes includes it",
                  needed + WF_SCRATCH_ALIGNMENT, instance->workspace_bytes);
    status = wf_agree(instance->team.comm, status);
    if (status == WEFFT_OK)
        return wf_runner_bind_workspace(instance->products[call - WF_CONVOLVES],
                                        instance->runner.setup.workspace,
                                        instance->runner.setup.allocation);
    return instance->global.options.has_given_workspace ? status : wf_bind_own_workspace(instance);
}

/* It begins like a run, so a rank that was called for something else meets the same error. */
static wefft_status prepare_product(wf_instance *instance, int call, wefft_status status) {
    WF_TRY(wf_progress_open_call(&instance->team, call, status));
    status = add_product(instance, call);
    if (status != WEFFT_OK)
        wf_close_product(&instance->products[call - WF_CONVOLVES]);
    return status;
}

wefft_status wf_instance_run_product(wf_instance *instance, int call,
                                     const wf_pointwise_arguments *pointwise_arguments,
                                     const void *from, void *to, wefft_status status) {
    wf_runner **product = &instance->products[call - WF_CONVOLVES];
    instance->platform->enter(instance->context);
    if (!*product)
        status = prepare_product(instance, call, status);
    if (*product) {
        (*product)->pointwise_arguments = *pointwise_arguments;
        status = wf_run_to_end(*product, (wf_run_request){call, from, to, status, false});
    }
    instance->platform->leave(instance->context);
    return status;
}
