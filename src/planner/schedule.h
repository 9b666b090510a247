/* A schedule: what one rank does for one job of a plan. Plain data, made without MPI.
 *
 * It is a list of steps. A step's sweep reads one local array, transforms it along some axes, and
 * stores the result in pieces. Each piece goes into the array that some rank's next sweep reads,
 * that rank's destination. A step whose pieces change rank is an exchange. */
#ifndef WF_PLANNER_SCHEDULE_H
#define WF_PLANNER_SCHEDULE_H

#include "geometry/region.h"
#include "planner/operator.h"

/* The memory that a schedule speaks of. The first WF_WORKSPACE_BUFFERS lie in the workspace. */
typedef enum {
    WF_DESTINATION_0,
    WF_DESTINATION_1,
    WF_SEND_BUFFER,    /* messages on their way out */
    WF_RECEIVE_BUFFER, /* messages that have yet to be unpacked */
    WF_SPARE,          /* what finds no room in the user's arrays; see planner/placement.h */
    WF_FROM,           /* the user's source; read-only unless the plan is in place */
    WF_TO,             /* the user's target */
    WF_TASK_0,         /* the task at hand says where these two are */
    WF_TASK_1,
    WF_BUFFERS
} wf_buffer;

/* Bit b stands for buffer b. */
typedef unsigned wf_buffer_set;

typedef struct {
    wf_buffer buffer;
    int64_t offset; /* in bytes */
} wf_position;

enum { WF_DESTINATIONS = 2, WF_WORKSPACE_BUFFERS = WF_FROM, WF_SCRATCH_ALIGNMENT = 256 };

/* Three slots let one chunk be computed while the two before it travel. */
enum { WF_MOST_SEND_SLOTS = 3 };

typedef enum {
    WF_ROUTE_OWN,     /* stored into this rank's `buffer` */
    WF_ROUTE_DIRECT,  /* in the peer's `buffer`, which a direct transport has mapped */
    WF_ROUTE_MESSAGE, /* stored into this rank's WF_SEND_BUFFER, and sent from there */
    WF_ROUTE_SOURCE   /* not stored, but sent from the sweep's source, where its view lies */
} wf_route;

/* Part of a sweep's result or of its source, never empty, and where it lies. */
typedef struct {
    wf_view view; /* the region is in global indices */
    wf_route route;
    int peer;
    wf_buffer buffer;
    int64_t offset; /* bytes from the buffer's start to the view's first element */
    int64_t bytes;  /* that the view spans; for a message at most INT_MAX, and all are sent */
} wf_piece;

/* Part of a sweep that can run on its own: it is whole along the axes of the passes. Its pieces
 * tile `target`, and its source pieces, if the sweep has any, tile `source`. */
typedef struct {
    wf_region source, target;
    int64_t first_piece, piece_count;
    int64_t first_source, source_count;
    int64_t
        source_offset; /* bytes from the source's buffer to where its view begins, for this one */
    int awaits; /* the leading chunks of the exchange before it, from all ranks; 0: its very end */
} wf_chunk;

/* See planner/sections.h. */
typedef struct {
    int axis;
    int64_t thickness; /* along it; 0: there are no sections */
} wf_sections;

/* What a run multiplies by, or hands its data to. */
typedef struct {
    const void *factor;  /* the first element of its view */
    wf_view factor_view; /* whose strides may be zero, as that of the batch's axis is */
    wefft_type type;
    wefft_callback *callback; /* in place of the factor; only on the host */
    void *context;            /* for that, or for an operator */
    int64_t first_field;      /* of the group at hand */
} wf_pointwise_arguments;

/* Where a job stops going one way, and begins to go the other. An operator turns all the fields of
 * the sweep's source into those of its result. A product changes each field on its own. */
typedef struct {
    bool happens;
    int ndim; /* of the problem */
    int passes_before;
    double scale;      /* like the sweep's, for the passes after it */
    wf_axis_set whole; /* axes beside those of the passes: a callback's, or an operator's batch */
    const wf_operator *op;                             /* NULL for a product */
    wf_view factor;                                    /* unless a run gives other strides */
    const wf_pointwise_arguments *pointwise_arguments; /* the runner's, filled in for each run */
} wf_pointwise;

/* Which way a sweep without passes moves its data. In the last two, the pieces are read, and the
 * source is written; within a chunk, no two pieces share an element. */
typedef enum { WF_SCATTERS, WF_GATHERS, WF_ADDS } wf_flow;

/* Passes run in their order; a sweep without any, and without a pointwise step, is a bit-exact
 * copy. Under wire=f32 the source or the target may have a lower precision than the sweep, and is
 * cast. A halo's pieces lie anywhere in the source, and may overlap.
 *
 * The source must be left as it is, unless `source_is_spare`. Pieces never overlap the source,
 * except when `in_place`: the types then differ only by r2c, and a result overlaps no other line
 * of its chunk, but for those that an operator takes with it. A sweep with both passes and a
 * pointwise step must allow that at any time. */
typedef struct {
    int pass_count;
    wf_pass passes[WF_AXES];
    wefft_direction direction; /* of the passes, up to any pointwise step */
    double scale; /* on the first pass's result; 1 if no pass precedes a pointwise step */
    wf_pointwise pointwise;
    wf_flow flow;
    wf_split hermitian; /* if set, this is the step of planner/hermitian.h, with one piece */
    bool is_single;
    wefft_type source_type, target_type;
    wf_buffer source_buffer;
    wf_view source; /* begins at the buffer's start */
    /* If there are any, they hold the source, and its strides are only typical of theirs. */
    int64_t source_count;
    wf_piece *sources;
    bool source_is_spare, in_place;
    /* Hints, where the sweep's size misleads since its chunks or runs alternate with others. */
    bool source_is_cold; /* no cache holds it */
    bool target_is_cold; /* no cache holds it, nor is it read soon */
    bool target_is_hot;  /* it is met again at once, or has just been */
    /* A scratch area of up to this size takes no workspace: it lies in the user's target, from its
     * first multiple of WF_SCRATCH_ALIGNMENT on. */
    int64_t free_scratch_bytes;
    int64_t scratch_budget_bytes; /* under memory=low; else 0 */
    int chunk_count;              /* 0 when the source is empty */
    wf_chunk *chunks;
    int64_t piece_count;
    wf_piece *pieces;
} wf_sweep;

/* A piece of another rank's sweep that ends in this rank's destination array. */
typedef struct {
    wf_view view; /* with the destination array's strides */
    wf_route route;
    int peer;
    int chunk;      /* of the peer's sweep */
    int64_t offset; /* bytes from the destination array's start to the view's first element */
    /* For a message: how its sender laid it out, and its size. When `verbatim`, those bytes belong
     * at `offset` as they are. Otherwise they are dense, in the step's wire order. */
    wf_view packed;
    int64_t bytes;
    bool verbatim;
    /* Where those bytes are received: the destination array when verbatim, or else
     * WF_RECEIVE_BUFFER, if the transport uses it. No two receives of a step share their place. */
    wf_buffer packed_buffer;
    int64_t packed_offset;
} wf_receive;

/* Every rank has the same exchanges, in the same order, even where it has no part in them. The
 * messages between two ranks have the same order among the pieces and among the receives. */
typedef struct {
    wf_sweep sweep;
    int number; /* set by the runner; see transport/transport.h */
    bool is_exchange;
    bool is_deferred; /* see planner/overlap.h */
    /* Where the next sweep finds its source; of an exchange, alike on all ranks. */
    wf_buffer destination;
    wf_view destination_view;
    wf_sections sections;
    wf_buffer_set idle;       /* that hold nothing during the step, though the schedule uses them */
    wf_buffer_set exposed;    /* in which direct peers' pieces lie */
    wf_axis_order wire_order; /* of the axes in a message; alike on all ranks */
    int send_slots;   /* chunk c has the same part of the send buffer as chunk c - send_slots */
    double imbalance; /* the largest source of any rank, over the mean */
    int64_t receive_count;
    wf_receive *receives; /* by rising chunk */
} wf_step;

enum { WF_ALL_CHUNKS = -1 };

/* Runs consecutive steps once. Tasks that run the same steps do so on different memory. */
typedef struct {
    int first_step, step_count;
    int chunk;                /* of a lone step that is no exchange; or WF_ALL_CHUNKS */
    wf_position positions[2]; /* of WF_TASK_0 and WF_TASK_1, in the other buffers */
} wf_task;

/* The tasks serve one group of a batch's fields, and are repeated for the others. The last group
 * ends with the batch, and so may overlap the one before. A product must meet each field once, so
 * its last group is shorter instead, and has the last task to itself. */
typedef struct {
    int step_count;
    wf_step *steps;
    int64_t task_count, task_room;
    wf_task *tasks;
    int64_t batch, groups;
    int64_t fields;               /* in a group */
    int64_t from_bytes, to_bytes; /* between two fields in the user's arrays */
    int64_t buffer_bytes[WF_WORKSPACE_BUFFERS];
    bool swaps_destinations; /* the two destination buffers trade places after each group */
} wf_schedule;

/* What the planner has to know of the transport that sends messages. The same on all ranks. */
typedef struct {
    bool uses_receive_buffer; /* it receives only contiguous bytes */
    /* A sweep without passes has WF_ROUTE_SOURCE in place of WF_ROUTE_MESSAGE. In one chunk and
     * without direct ranks, its own subarray is such a message too, and nothing is stored at all.
     */
    bool sends_from_source;
    /* Each chunk is one piece, dense in the wire order, own subarray included, and the transport
     * finds the receivers. Its slot has the same offset on all ranks. There are no receives. */
    bool packs_whole_chunks;
    bool receives_anywhere; /* each receive, in any buffer and with any strides */
} wf_capabilities;

static inline bool wf_is_message(wf_route route) {
    return route == WF_ROUTE_MESSAGE || route == WF_ROUTE_SOURCE;
}

/* The pieces of all chunks before this one, which may lie outside the sweep. */
static inline int64_t wf_pieces_before(const wf_sweep *sweep, int chunk) {
    if (chunk <= 0)
        return 0;
    return chunk < sweep->chunk_count ? sweep->chunks[chunk].first_piece : sweep->piece_count;
}

/* Those along which chunks are whole. */
wf_axis_set wf_sweep_axes(const wf_sweep *sweep);

/* Whether the pieces of each chunk, or its source pieces, are stacked along `axis`: they are cut
 * along that alone, and have the same strides along the others. Source pieces then have those of
 * the source too. */
bool wf_pieces_are_stacked(const wf_sweep *sweep, int axis);
bool wf_sources_are_stacked(const wf_sweep *sweep, int axis);

wefft_status wf_add_task(wf_schedule *schedule, const wf_task *task);

/* Valid on a zeroed or half-built schedule. */
void wf_schedule_free(wf_schedule *schedule);

#endif
