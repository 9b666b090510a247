/* A stream pipeline: exchanges by a library that works on a CUDA stream. Transfer c moves every
 * rank's chunk c, on a second stream, while the plan's stream computes the next chunks and unpacks
 * the earlier ones. Events order the two, so the host waits for nothing. Every rank goes through
 * all transfers. */
#ifndef WF_TRANSPORT_GPU_PIPELINE_H
#define WF_TRANSPORT_GPU_PIPELINE_H

#include "cuda/driver/device.h"
#include "transport/common/unpacker.h"

enum { WF_TRANSFERS_UNDER_WAY = 3 };

typedef struct {
    int number;
    const wf_step *step;
    const wf_piece *pieces, *pieces_end;       /* of this rank's chunk, if it has one */
    const wf_receive *receives, *receives_end; /* of every route */
} wf_pipeline_transfer;

/* Puts a transfer on the second stream. */
typedef wefft_status wf_pipeline_action(void *state, const wf_pipeline_transfer *transfer);

/* The first member of a transport's state, which the four calls below therefore take. */
typedef struct {
    const wf_transport_setup *setup;
    CUstream stream; /* the second one; it outlives the pipeline */
    wf_pipeline_action *enqueue;
    int count[WF_MOST_STEPS]; /* by step number */
    wf_unpacker *unpacker;
    CUevent reached, travelled[WF_TRANSFERS_UNDER_WAY];
    /* This exchange's transfers, and their receives, that are on the second stream; and those that
     * the plan's stream has waited for. */
    int begun, ended;
    int64_t receives_begun, receives_ended;
} wf_pipeline;

/* Collective, with an agreed status. Sets *state to `bytes` of zeroed memory that begin with the
 * pipeline, on all ranks or on none. Whatever the status, it is passed to wf_pipeline_close. */
wefft_status wf_pipeline_open(const wf_transport_setup *setup, CUstream stream,
                              wf_pipeline_action *enqueue, size_t bytes, void **state);

/* Waits for the plan's work, and frees the state. Takes NULL. */
void wf_pipeline_close(void *state);

/* As in wf_transport. */
wefft_status wf_pipeline_expect(void *state, const wf_step *step);
wefft_status wf_pipeline_may_store(void *state, const wf_step *step, int chunk, bool *yes);
wefft_status wf_pipeline_stored(void *state, const wf_step *step, int chunk);
wefft_status wf_pipeline_finish(void *state, const wf_step *step, bool *yes);

#endif
