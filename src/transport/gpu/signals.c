/* Signals by the driver's stream memory operations. Interprocess events would do the same, but for
 * them the driver makes a file in /dev/shm that outlives the process. */
#include "transport/gpu/signals.h"

#include "transport/gpu/check.h"

#include <stdatomic.h>

struct wf_counters {
    _Alignas(128) _Atomic uint32_t number[WF_SIGNAL_KINDS];
    _Atomic bool has_faulted;
};

static wf_counters *own_counters(const wf_signals *signals) {
    return &signals->of_rank[wf_team_node_index(signals->team, signals->team->rank)];
}

static CUdeviceptr address_of(const wf_signals *signals, int rank, wf_signal_kind kind) {
    return signals->on_device +
           (size_t)wf_team_node_index(signals->team, rank) * sizeof(wf_counters) +
           kind * sizeof(uint32_t);
}

static wefft_status register_counters(wf_signals *signals) {
    const wf_segment *first = &signals->segments.of_rank[0];
    WF_TRY(
        WF_DRIVER(cuMemHostRegister, first->address, first->bytes, CU_MEMHOSTREGISTER_DEVICEMAP));
    signals->of_rank = (wf_counters *)first->address;
    return WF_DRIVER(cuMemHostGetDevicePointer, &signals->on_device, signals->of_rank, 0);
}

wefft_status wf_signals_open(const wf_team *team, wf_signals *signals) {
    *signals = (wf_signals){.team = team};
    WF_TRY(wf_segments_open_one(team, (size_t)team->node_size * sizeof(wf_counters),
                                &signals->segments));
    return wf_agree_on_check(team, register_counters(signals));
}

void wf_signals_close(wf_signals *signals) {
    if (signals->of_rank)
        wf_cuda.cuMemHostUnregister(signals->of_rank);
    wf_segments_close(&signals->segments);
}

wefft_status wf_signal_give(const wf_signals *signals, CUstream stream, wf_signal_kind kind,
                            uint32_t number) {
    return WF_DRIVER(cuStreamWriteValue32, stream, address_of(signals, signals->team->rank, kind),
                     number, CU_STREAM_WRITE_VALUE_DEFAULT);
}

wefft_status wf_signal_await(const wf_signals *signals, CUstream stream, int rank,
                             wf_signal_kind kind, uint32_t number) {
    return WF_DRIVER(cuStreamWaitValue32, stream, address_of(signals, rank, kind), number,
                     CU_STREAM_WAIT_VALUE_GEQ);
}

void wf_signal_give_from_host(const wf_signals *signals, wf_signal_kind kind, uint32_t number) {
    own_counters(signals)->number[kind] = number;
}

void wf_signals_announce_fault(const wf_signals *signals, uint32_t number) {
    own_counters(signals)->has_faulted = true;
    for (int kind = 0; kind < WF_SIGNAL_KINDS; kind++)
        wf_signal_give_from_host(signals, (wf_signal_kind)kind, number);
}

wefft_status wf_signals_hear_of_faults(const wf_signals *signals) {
    for (int i = 0; i < signals->team->node_size; i++)
        if (signals->of_rank[i].has_faulted)
            return wf_fail(WEFFT_FAILED,
                           "work on the GPU of rank %d has faulted, so the plan's results are lost",
                           signals->team->node_ranks[i]);
    return WEFFT_OK;
}
