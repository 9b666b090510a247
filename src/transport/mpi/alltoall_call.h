/* An all-to-all call of a subcommunicator, with at most one message from each rank to each. */
#ifndef WF_TRANSPORT_MPI_ALLTOALL_CALL_H
#define WF_TRANSPORT_MPI_ALLTOALL_CALL_H

#include "planner/schedule.h"

/* One end of a message. */
typedef struct {
    int64_t offset;      /* in bytes, from its side's buffer */
    int64_t bytes;       /* 0: there is no message */
    const wf_view *view; /* NULL: the bytes are contiguous */
} wf_subarray;

typedef enum { WF_SENDING, WF_RECEIVING, WF_ENDS } wf_end;

typedef enum {
    WF_ALLTOALL,  /* a side's subarrays are alike and evenly spaced */
    WF_ALLTOALLV, /* all are contiguous, and near each other */
    WF_ALLTOALLW
} wf_alltoall_variant;

/* The same on all ranks of the subcommunicator. */
typedef struct {
    MPI_Comm comm;
    int size;
    const wf_axis_order *wire_order;
    int64_t element_bytes;
} wf_alltoall_call_frame;

/* MPI reads these arrays for as long as a request lives. */
typedef struct {
    int64_t offset;
    int *counts, *displacements;
    MPI_Datatype *types; /* only WF_ALLTOALLW has more than one */
    int type_count;
} wf_alltoall_call_side;

/* Begins zeroed. */
typedef struct {
    wf_alltoall_variant variant;
    MPI_Comm comm;
    wf_alltoall_call_side sides[WF_ENDS];
    bool has_persistent;
    MPI_Request persistent, request;
} wf_alltoall_call;

/* Whether this rank's subarrays, one for each rank of the subcommunicator, suit a variant. */
bool wf_subarrays_suit(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays,
                       wf_alltoall_variant variant);

/* Local. Whatever the status, the call is passed to wf_alltoall_call_free. */
wefft_status wf_alltoall_call_make(const wf_alltoall_call_frame *frame,
                                   wf_subarray *const subarrays[WF_ENDS],
                                   wf_alltoall_variant variant, wf_alltoall_call *call);

/* Collective, and may wait: gives a call that has none a persistent request on these buffers, if
 * MPI has such. */
wefft_status wf_alltoall_call_bind(wf_alltoall_call *call, char *const buffers[WF_ENDS]);
void wf_alltoall_call_unbind(wf_alltoall_call *call);

/* Collective. Starts `request`: the persistent one if all ranks say `is_bound`. */
wefft_status wf_alltoall_call_start(wf_alltoall_call *call, char *const buffers[WF_ENDS],
                                    bool is_bound);

void wf_alltoall_call_free(wf_alltoall_call *call);

#endif
