/* Signals between the streams of a node's ranks: counters in shared host memory, which a rank's
 * stream writes and its peers' streams wait for. The driver cannot see this order, so no wait may
 * be issued before the write that ends it. */
#ifndef WF_TRANSPORT_GPU_SIGNALS_H
#define WF_TRANSPORT_GPU_SIGNALS_H

#include "comm/segments.h"
#include "cuda/driver/device.h"

typedef enum { WF_EXPECTS, WF_HAS_STORED, WF_SIGNAL_KINDS } wf_signal_kind;

typedef struct wf_counters wf_counters;

/* Begins zeroed. */
typedef struct {
    const wf_team *team;
    wf_segments segments;
    wf_counters *of_rank;  /* in the first of those, once it is registered; by node index */
    CUdeviceptr on_device; /* the same memory */
} wf_signals;

/* Collective, with an agreed status. All counters begin at zero. Whatever the status, the signals
 * are passed to wf_signals_close. */
wefft_status wf_signals_open(const wf_team *team, wf_signals *signals);

/* Local, once no stream of this rank uses them. */
void wf_signals_close(wf_signals *signals);

/* The stream makes its earlier stores visible first. */
wefft_status wf_signal_give(const wf_signals *signals, CUstream stream, wf_signal_kind kind,
                            uint32_t number);

/* Waits compare cyclically. `rank` is one of the node's. */
wefft_status wf_signal_await(const wf_signals *signals, CUstream stream, int rank,
                             wf_signal_kind kind, uint32_t number);

/* For a stream that cannot give it. */
void wf_signal_give_from_host(const wf_signals *signals, wf_signal_kind kind, uint32_t number);

/* Marks this rank as faulted, and then gives all its signals up to `number`. */
void wf_signals_announce_fault(const wf_signals *signals, uint32_t number);

/* Fails if a rank of the node is so marked. */
wefft_status wf_signals_hear_of_faults(const wf_signals *signals);

#endif
