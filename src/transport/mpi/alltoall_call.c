/* Making and starting an all-to-all call, in each of MPI's three variants. */
#include "transport/mpi/alltoall_call.h"

#include "comm/agree.h"
#include "comm/team.h"
#include "core/error.h"
#include "core/sizes.h"
#include "transport/mpi/view_type.h"

#include <limits.h>
#include <stdlib.h>

/* Persistent collectives came with MPI 4. MPI_VERSION does not tell, and a program may run on a
 * later MPI than it was built for. Open MPI 4's MPIX_ forms are left alone: they lose memory with
 * each request, even one that is freed. */
typedef int alltoall_init(const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm,
                          MPI_Info, MPI_Request *);
typedef int alltoallv_init(const void *, const int *, const int *, MPI_Datatype, void *,
                           const int *, const int *, MPI_Datatype, MPI_Comm, MPI_Info,
                           MPI_Request *);
typedef int alltoallw_init(const void *, const int *, const int *, const MPI_Datatype *, void *,
                           const int *, const int *, const MPI_Datatype *, MPI_Comm, MPI_Info,
                           MPI_Request *);
// NOLINTBEGIN(readability-identifier-naming,readability-redundant-declaration)
extern __attribute__((weak)) alltoall_init MPI_Alltoall_init;
extern __attribute__((weak)) alltoallv_init MPI_Alltoallv_init;
extern __attribute__((weak)) alltoallw_init MPI_Alltoallw_init;
// NOLINTEND(readability-identifier-naming,readability-redundant-declaration)

#define NO_MESSAGES INT64_MAX

static int64_t lowest_offset(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays) {
    int64_t lowest = NO_MESSAGES;
    for (int i = 0; i < frame->size; i++)
        lowest = subarrays[i].bytes > 0 ? wf_min(lowest, subarrays[i].offset) : lowest;
    return lowest;
}

static int64_t spacing(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays) {
    return frame->size > 1 ? subarrays[1].offset - subarrays[0].offset : subarrays[0].bytes;
}

static bool are_alike(const wf_subarray *a, const wf_subarray *b) {
    if (!a->view || !b->view)
        return a->view == b->view && a->bytes == b->bytes;
    wf_view moved = *a->view;
    for (int d = 0; d < WF_AXES; d++)
        moved.region.start[d] = b->view->region.start[d];
    return wf_view_equal(&moved, b->view);
}

bool wf_subarrays_suit(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays,
                       wf_alltoall_variant variant) {
    int64_t lowest = lowest_offset(frame, subarrays);
    bool suit = true;
    for (int i = 0; i < frame->size && suit; i++) {
        const wf_subarray *subarray = &subarrays[i];
        if (variant == WF_ALLTOALL)
            suit = subarray->bytes > 0 && are_alike(subarray, subarrays) &&
                   spacing(frame, subarrays) > 0 &&
                   subarray->offset == lowest + i * spacing(frame, subarrays);
        else if (variant == WF_ALLTOALLV && subarray->bytes > 0)
            suit = !subarray->view && (subarray->offset - lowest) / frame->element_bytes <= INT_MAX;
    }
    return suit;
}

static int subarray_type(const wf_alltoall_call_frame *frame, const wf_subarray *subarray,
                         MPI_Datatype *type) {
    return subarray->view
               ? wf_view_type(subarray->view, frame->wire_order, frame->element_bytes, type)
               : MPI_Type_contiguous((int)subarray->bytes, MPI_BYTE, type);
}

/* Takes the type that `code` speaks of, and frees `inner`. */
static int keep_type(wf_alltoall_call_side *side, int index, int code, MPI_Datatype *inner) {
    if (inner)
        MPI_Type_free(inner);
    if (code != MPI_SUCCESS)
        side->types[index] = MPI_BYTE;
    return code == MPI_SUCCESS ? MPI_Type_commit(&side->types[index]) : code;
}

static int describe_even(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays,
                         wf_alltoall_call_side *side) {
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    int code = subarray_type(frame, subarrays, &inner);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Type_create_resized(inner, 0, spacing(frame, subarrays), side->types);
    return keep_type(side, 0, code, &inner);
}

static int describe_packed(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays,
                           wf_alltoall_call_side *side) {
    for (int i = 0; i < frame->size; i++) {
        side->counts[i] = (int)(subarrays[i].bytes / frame->element_bytes);
        if (side->counts[i] > 0)
            side->displacements[i] =
                (int)((subarrays[i].offset - side->offset) / frame->element_bytes);
    }
    int code = MPI_Type_contiguous((int)frame->element_bytes, MPI_BYTE, side->types);
    return keep_type(side, 0, code, NULL);
}

/* Alltoallw's displacements are ints that count bytes, so the offsets go inside the types. */
static int describe_typed(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays,
                          wf_alltoall_call_side *side) {
    int code = MPI_SUCCESS;
    for (int i = 0; i < frame->size && code == MPI_SUCCESS; i++) {
        MPI_Datatype inner = MPI_DATATYPE_NULL;
        MPI_Aint offset = subarrays[i].offset - side->offset;
        side->counts[i] = subarrays[i].bytes > 0;
        if (side->counts[i] == 0)
            continue;
        code = subarray_type(frame, &subarrays[i], &inner);
        if (code != MPI_SUCCESS)
            break;
        code = MPI_Type_create_hindexed_block(1, 1, &offset, inner, &side->types[i]);
        code = keep_type(side, i, code, &inner);
    }
    return code;
}

static wefft_status describe(const wf_alltoall_call_frame *frame, const wf_subarray *subarrays,
                             wf_alltoall_variant variant, wf_alltoall_call_side *side) {
    int type_count = variant == WF_ALLTOALLW ? frame->size : 1;
    *side = (wf_alltoall_call_side){lowest_offset(frame, subarrays),
                                    calloc((size_t)frame->size, sizeof(int)),
                                    calloc((size_t)frame->size, sizeof(int)),
                                    calloc((size_t)type_count, sizeof(MPI_Datatype)), 0};
    if (!side->counts || !side->displacements || !side->types)
        return wf_out_of_memory("a plan");
    for (; side->type_count < type_count; side->type_count++)
        side->types[side->type_count] = MPI_BYTE;
    int code = variant == WF_ALLTOALL    ? describe_even(frame, subarrays, side)
               : variant == WF_ALLTOALLV ? describe_packed(frame, subarrays, side)
                                         : describe_typed(frame, subarrays, side);
    return wf_mpi_status(code, "making a datatype");
}

wefft_status wf_alltoall_call_make(const wf_alltoall_call_frame *frame,
                                   wf_subarray *const subarrays[WF_ENDS],
                                   wf_alltoall_variant variant, wf_alltoall_call *call) {
    *call =
        (wf_alltoall_call){.variant = variant, .comm = frame->comm, .request = MPI_REQUEST_NULL};
    WF_TRY(describe(frame, subarrays[WF_SENDING], variant, &call->sides[WF_SENDING]));
    return describe(frame, subarrays[WF_RECEIVING], variant, &call->sides[WF_RECEIVING]);
}

/* A side without messages may have no buffer, and some MPIs refuse a null or a repeated one. */
static char *base_of(wf_alltoall_call *call, char *const buffers[WF_ENDS], wf_end end) {
    wf_alltoall_call_side *side = &call->sides[end];
    return side->offset == NO_MESSAGES ? (char *)side : buffers[end] + side->offset;
}

void wf_alltoall_call_unbind(wf_alltoall_call *call) {
    if (call->has_persistent && wf_mpi_is_alive())
        MPI_Request_free(&call->persistent);
    call->has_persistent = false;
}

wefft_status wf_alltoall_call_bind(wf_alltoall_call *call, char *const buffers[WF_ENDS]) {
    const wf_alltoall_call_side *out = &call->sides[WF_SENDING];
    const wf_alltoall_call_side *in = &call->sides[WF_RECEIVING];
    char *from = base_of(call, buffers, WF_SENDING);
    char *to = base_of(call, buffers, WF_RECEIVING);
    if (!MPI_Alltoall_init || !MPI_Alltoallv_init || !MPI_Alltoallw_init)
        return WEFFT_OK;
    int code = MPI_SUCCESS;
    if (call->variant == WF_ALLTOALL)
        code = MPI_Alltoall_init(from, 1, *out->types, to, 1, *in->types, call->comm, MPI_INFO_NULL,
                                 &call->persistent);
    else if (call->variant == WF_ALLTOALLV)
        code = MPI_Alltoallv_init(from, out->counts, out->displacements, *out->types, to,
                                  in->counts, in->displacements, *in->types, call->comm,
                                  MPI_INFO_NULL, &call->persistent);
    else
        code = MPI_Alltoallw_init(from, out->counts, out->displacements, out->types, to, in->counts,
                                  in->displacements, in->types, call->comm, MPI_INFO_NULL,
                                  &call->persistent);
    call->has_persistent = code == MPI_SUCCESS;
    return wf_mpi_status(code, "making a persistent all-to-all");
}

wefft_status wf_alltoall_call_start(wf_alltoall_call *call, char *const buffers[WF_ENDS],
                                    bool is_bound) {
    const wf_alltoall_call_side *out = &call->sides[WF_SENDING];
    const wf_alltoall_call_side *in = &call->sides[WF_RECEIVING];
    char *from = base_of(call, buffers, WF_SENDING);
    char *to = base_of(call, buffers, WF_RECEIVING);
    int code = MPI_SUCCESS;
    if (is_bound && call->has_persistent) {
        code = MPI_Start(&call->persistent);
        call->request = call->persistent;
    } else if (call->variant == WF_ALLTOALL) {
        code = MPI_Ialltoall(from, 1, *out->types, to, 1, *in->types, call->comm, &call->request);
    } else if (call->variant == WF_ALLTOALLV) {
        code = MPI_Ialltoallv(from, out->counts, out->displacements, *out->types, to, in->counts,
                              in->displacements, *in->types, call->comm, &call->request);
    } else {
        code = MPI_Ialltoallw(from, out->counts, out->displacements, out->types, to, in->counts,
                              in->displacements, in->types, call->comm, &call->request);
    }
    if (code != MPI_SUCCESS)
        call->request = MPI_REQUEST_NULL;
    return wf_mpi_status(code, "starting an all-to-all");
}

void wf_alltoall_call_free(wf_alltoall_call *call) {
    wf_alltoall_call_unbind(call);
    for (wf_alltoall_call_side *side = call->sides; side < call->sides + WF_ENDS; side++) {
        for (int i = 0; i < side->type_count && wf_mpi_is_alive(); i++)
            if (side->types[i] != MPI_BYTE)
                MPI_Type_free(&side->types[i]);
        free(side->counts);
        free(side->displacements);
        free(side->types);
    }
}
