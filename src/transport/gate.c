/* Gates, and whether MPI takes device memory at all. */
#include "transport/gate.h"

#include "core/error.h"

/* Open MPI and MPICH both have it, in some builds. What a build's header says is no proof. */
// NOLINTNEXTLINE(readability-identifier-naming,readability-redundant-declaration)
extern int MPIX_Query_cuda_support(void) __attribute__((weak));

wefft_status wf_gate_expect(wf_gate *gate) {
    gate->is_open = false;
    gate->begun = gate->complete = 0;
    return gate->setup->platform->set_mark(gate->setup->context, &gate->expected);
}

wefft_status wf_gate_stored(wf_gate *gate) {
    wf_mark *mark = &gate->stored[gate->begun++ % WF_MOST_OUTBOX_SLOTS];
    return gate->setup->platform->set_mark(gate->setup->context, mark);
}

wefft_status wf_gate_poll(wf_gate *gate) {
    const wf_platform *platform = gate->setup->platform;
    if (!gate->is_open)
        WF_TRY(platform->test_mark(&gate->expected, &gate->is_open));
    for (bool is_passed = gate->is_open; is_passed && gate->complete < gate->begun;) {
        wefft_status status =
            platform->test_mark(&gate->stored[gate->complete % WF_MOST_OUTBOX_SLOTS], &is_passed);
        gate->complete += is_passed;
        WF_TRY(status);
    }
    return WEFFT_OK;
}

void wf_gate_close(wf_gate *gate) {
    gate->setup->platform->drop_mark(&gate->expected);
    for (int slot = 0; slot < WF_MOST_OUTBOX_SLOTS; slot++)
        gate->setup->platform->drop_mark(&gate->stored[slot]);
}

wefft_status wf_probe_mpi_memory(wefft_platform platform) {
    if (platform == WEFFT_HOST)
        return WEFFT_OK;
    if (!wf_mpi_is_alive())
        return wf_fail(WEFFT_UNSUPPORTED, "MPI can say whether it is CUDA-aware only once it runs");
    if (!MPIX_Query_cuda_support || !MPIX_Query_cuda_support())
        return wf_fail(WEFFT_UNSUPPORTED, "this MPI does not say that it is CUDA-aware");
    return WEFFT_OK;
}
