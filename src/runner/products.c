/* Running a product, whose runner is made at its first call. */
#include "runner/products.h"

#include "comm/agree.h"
#include "runner/flights.h"
#include "runner/runners.h"

/* A failure leaves the plan working, in the workspace that it had. */
static wefft_status add_product(wf_assembly *assembly, int call) {
    WF_TRY(wf_open_product(assembly, call));
    size_t needed = wf_assembly_needs(assembly);
    wefft_status status =
        needed <= assembly->workspace_bytes
            ? WEFFT_OK
            : wf_fail(
                  WEFFT_INVALID,
                  "this call needs a workspace of %zu bytes, but the given one has %zu; with the "
                  "option products=now, wefft_plan_workspace_bytes includes it",
                  needed + WF_SCRATCH_ALIGNMENT, assembly->workspace_bytes);
    status = wf_agree(assembly->team.comm, status);
    if (status == WEFFT_OK)
        return wf_runner_settle(assembly->products[call - WF_CONVOLVES],
                                assembly->runner.setup.workspace,
                                assembly->runner.setup.allocation);
    return assembly->global.options.has_given_workspace ? status
                                                        : wf_settle_in_own_workspace(assembly);
}

/* It begins like a run, so a rank that was called for something else meets the same error. */
static wefft_status prepare_product(wf_assembly *assembly, int call, wefft_status status) {
    WF_TRY(wf_flights_open_call(&assembly->team, call, status));
    status = add_product(assembly, call);
    if (status != WEFFT_OK)
        wf_close_product(&assembly->products[call - WF_CONVOLVES]);
    return status;
}

wefft_status wf_assembly_run_product(wf_assembly *assembly, int call,
                                     const wf_pointwise_arguments *pointwise_arguments,
                                     const void *from, void *to, wefft_status status) {
    wf_runner **product = &assembly->products[call - WF_CONVOLVES];
    assembly->platform->enter(assembly->context);
    if (!*product)
        status = prepare_product(assembly, call, status);
    if (*product) {
        (*product)->pointwise_arguments = *pointwise_arguments;
        status = wf_run_to_end(*product, (wf_run_request){call, from, to, status, false});
    }
    assembly->platform->leave(assembly->context);
    return status;
}
