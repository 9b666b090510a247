/* Gates, by the platform's events. */
#include "transport/gate.h"

#include "core/error.h"

wefft_status wf_gate_expect(wf_gate *gate) {
    gate->is_open = false;
    gate->begun = gate->complete = 0;
    return gate->setup->platform->record_event(gate->setup->context, &gate->expected);
}

wefft_status wf_gate_stored(wf_gate *gate) {
    wf_event *event = &gate->stored[gate->begun++ % WF_MOST_SEND_SLOTS];
    return gate->setup->platform->record_event(gate->setup->context, event);
}

wefft_status wf_gate_poll(wf_gate *gate) {
    const wf_platform *platform = gate->setup->platform;
    if (!gate->is_open)
        WF_TRY(platform->test_event(&gate->expected, &gate->is_open));
    for (bool is_passed = gate->is_open; is_passed && gate->complete < gate->begun;) {
        wefft_status status =
            platform->test_event(&gate->stored[gate->complete % WF_MOST_SEND_SLOTS], &is_passed);
        gate->complete += is_passed;
        WF_TRY(status);
    }
    return WEFFT_OK;
}

void wf_gate_close(wf_gate *gate) {
    gate->setup->platform->drop_event(&gate->expected);
    for (int slot = 0; slot < WF_MOST_SEND_SLOTS; slot++)
        gate->setup->platform->drop_event(&gate->stored[slot]);
}
