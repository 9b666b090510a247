/* Rounds, in the terms of MPI's three all-to-alls. */
#include "transport/round.h"

#include "comm/agree.h"
#include "comm/team.h"
#include "core/error.h"
#include "core/sizes.h"
#include "transport/view_type.h"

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

static int64_t lowest_offset(const wf_round_frame *frame, const wf_block *blocks) {
    int64_t lowest = NO_MESSAGES;
    for (int i = 0; i < frame->size; i++)
        lowest = blocks[i].bytes > 0 ? wf_min(lowest, blocks[i].offset) : lowest;
    return lowest;
}

static int64_t spacing(const wf_round_frame *frame, const wf_block *blocks) {
    return frame->size > 1 ? blocks[1].offset - blocks[0].offset : blocks[0].bytes;
}

static bool are_alike(const wf_block *a, const wf_block *b) {
    if (!a->view || !b->view)
        return a->view == b->view && a->bytes == b->bytes;
    wf_view moved = *a->view;
    for (int d = 0; d < WF_AXES; d++)
        moved.region.start[d] = b->view->region.start[d];
    return wf_view_equal(&moved, b->view);
}

bool wf_blocks_suit(const wf_round_frame *frame, const wf_block *blocks, wf_round_form form) {
    int64_t lowest = lowest_offset(frame, blocks);
    bool suit = true;
    for (int i = 0; i < frame->size && suit; i++) {
        const wf_block *block = &blocks[i];
        if (form == WF_ALLTOALL)
            suit = block->bytes > 0 && are_alike(block, blocks) && spacing(frame, blocks) > 0 &&
                   block->offset == lowest + i * spacing(frame, blocks);
        else if (form == WF_ALLTOALLV && block->bytes > 0)
            suit = !block->view && (block->offset - lowest) / frame->element_bytes <= INT_MAX;
    }
    return suit;
}

static int block_type(const wf_round_frame *frame, const wf_block *block, MPI_Datatype *type) {
    return block->view ? wf_view_type(block->view, frame->wire_order, frame->element_bytes, type)
                       : MPI_Type_contiguous((int)block->bytes, MPI_BYTE, type);
}

/* Takes the type that `code` speaks of, and frees `inner`. */
static int keep_type(wf_round_side *side, int index, int code, MPI_Datatype *inner) {
    if (inner)
        MPI_Type_free(inner);
    if (code != MPI_SUCCESS)
        side->types[index] = MPI_BYTE;
    return code == MPI_SUCCESS ? MPI_Type_commit(&side->types[index]) : code;
}

static int describe_even(const wf_round_frame *frame, const wf_block *blocks, wf_round_side *side) {
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    int code = block_type(frame, blocks, &inner);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Type_create_resized(inner, 0, spacing(frame, blocks), side->types);
    return keep_type(side, 0, code, &inner);
}

static int describe_packed(const wf_round_frame *frame, const wf_block *blocks,
                           wf_round_side *side) {
    for (int i = 0; i < frame->size; i++) {
        side->counts[i] = (int)(blocks[i].bytes / frame->element_bytes);
        if (side->counts[i] > 0)
            side->displacements[i] =
                (int)((blocks[i].offset - side->offset) / frame->element_bytes);
    }
    int code = MPI_Type_contiguous((int)frame->element_bytes, MPI_BYTE, side->types);
    return keep_type(side, 0, code, NULL);
}

/* Alltoallw's displacements are ints that count bytes, so the offsets go inside the types. */
static int describe_typed(const wf_round_frame *frame, const wf_block *blocks,
                          wf_round_side *side) {
    int code = MPI_SUCCESS;
    for (int i = 0; i < frame->size && code == MPI_SUCCESS; i++) {
        MPI_Datatype inner = MPI_DATATYPE_NULL;
        MPI_Aint offset = blocks[i].offset - side->offset;
        side->counts[i] = blocks[i].bytes > 0;
        if (side->counts[i] == 0)
            continue;
        code = block_type(frame, &blocks[i], &inner);
        if (code != MPI_SUCCESS)
            break;
        code = MPI_Type_create_hindexed_block(1, 1, &offset, inner, &side->types[i]);
        code = keep_type(side, i, code, &inner);
    }
    return code;
}

static wefft_status describe(const wf_round_frame *frame, const wf_block *blocks,
                             wf_round_form form, wf_round_side *side) {
    int type_count = form == WF_ALLTOALLW ? frame->size : 1;
    *side = (wf_round_side){lowest_offset(frame, blocks), calloc((size_t)frame->size, sizeof(int)),
                            calloc((size_t)frame->size, sizeof(int)),
                            calloc((size_t)type_count, sizeof(MPI_Datatype)), 0};
    if (!side->counts || !side->displacements || !side->types)
        return wf_out_of_memory("a plan");
    for (; side->type_count < type_count; side->type_count++)
        side->types[side->type_count] = MPI_BYTE;
    int code = form == WF_ALLTOALL    ? describe_even(frame, blocks, side)
               : form == WF_ALLTOALLV ? describe_packed(frame, blocks, side)
                                      : describe_typed(frame, blocks, side);
    return wf_mpi_status(code, "making a datatype");
}

wefft_status wf_round_make(const wf_round_frame *frame, wf_block *const blocks[WF_ENDS],
                           wf_round_form form, wf_round *round) {
    *round = (wf_round){.form = form, .comm = frame->comm, .request = MPI_REQUEST_NULL};
    WF_TRY(describe(frame, blocks[WF_SENDING], form, &round->sides[WF_SENDING]));
    return describe(frame, blocks[WF_RECEIVING], form, &round->sides[WF_RECEIVING]);
}

/* A side without messages may have no buffer, and some MPIs refuse a null or a repeated one. */
static char *base_of(wf_round *round, char *const buffers[WF_ENDS], wf_end end) {
    wf_round_side *side = &round->sides[end];
    return side->offset == NO_MESSAGES ? (char *)side : buffers[end] + side->offset;
}

void wf_round_unbind(wf_round *round) {
    if (round->has_persistent && wf_mpi_is_alive())
        MPI_Request_free(&round->persistent);
    round->has_persistent = false;
}

wefft_status wf_round_bind(wf_round *round, char *const buffers[WF_ENDS]) {
    const wf_round_side *out = &round->sides[WF_SENDING];
    const wf_round_side *in = &round->sides[WF_RECEIVING];
    char *from = base_of(round, buffers, WF_SENDING);
    char *to = base_of(round, buffers, WF_RECEIVING);
    if (!MPI_Alltoall_init || !MPI_Alltoallv_init || !MPI_Alltoallw_init)
        return WEFFT_OK;
    int code = MPI_SUCCESS;
    if (round->form == WF_ALLTOALL)
        code = MPI_Alltoall_init(from, 1, *out->types, to, 1, *in->types, round->comm,
                                 MPI_INFO_NULL, &round->persistent);
    else if (round->form == WF_ALLTOALLV)
        code = MPI_Alltoallv_init(from, out->counts, out->displacements, *out->types, to,
                                  in->counts, in->displacements, *in->types, round->comm,
                                  MPI_INFO_NULL, &round->persistent);
    else
        code = MPI_Alltoallw_init(from, out->counts, out->displacements, out->types, to, in->counts,
                                  in->displacements, in->types, round->comm, MPI_INFO_NULL,
                                  &round->persistent);
    round->has_persistent = code == MPI_SUCCESS;
    return wf_mpi_status(code, "making a persistent all-to-all");
}

wefft_status wf_round_start(wf_round *round, char *const buffers[WF_ENDS], bool is_bound) {
    const wf_round_side *out = &round->sides[WF_SENDING];
    const wf_round_side *in = &round->sides[WF_RECEIVING];
    char *from = base_of(round, buffers, WF_SENDING);
    char *to = base_of(round, buffers, WF_RECEIVING);
    int code = MPI_SUCCESS;
    if (is_bound && round->has_persistent) {
        code = MPI_Start(&round->persistent);
        round->request = round->persistent;
    } else if (round->form == WF_ALLTOALL) {
        code = MPI_Ialltoall(from, 1, *out->types, to, 1, *in->types, round->comm, &round->request);
    } else if (round->form == WF_ALLTOALLV) {
        code = MPI_Ialltoallv(from, out->counts, out->displacements, *out->types, to, in->counts,
                              in->displacements, *in->types, round->comm, &round->request);
    } else {
        code = MPI_Ialltoallw(from, out->counts, out->displacements, out->types, to, in->counts,
                              in->displacements, in->types, round->comm, &round->request);
    }
    if (code != MPI_SUCCESS)
        round->request = MPI_REQUEST_NULL;
    return wf_mpi_status(code, "starting an all-to-all");
}

void wf_round_free(wf_round *round) {
    wf_round_unbind(round);
    for (wf_round_side *side = round->sides; side < round->sides + WF_ENDS; side++) {
        for (int i = 0; i < side->type_count && wf_mpi_is_alive(); i++)
            if (side->types[i] != MPI_BYTE)
                MPI_Type_free(&side->types[i]);
        free(side->counts);
        free(side->displacements);
        free(side->types);
    }
}
