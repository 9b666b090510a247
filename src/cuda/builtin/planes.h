/* How the plane kernel takes two passes: where a plane lies between them, and in which tiles and
 * which order blocks take it. Needs no GPU. */
#ifndef WF_CUDA_BUILTIN_PLANES_H
#define WF_CUDA_BUILTIN_PLANES_H

#include "cuda/builtin/sweep_tile.h"
#include "planner/traits.h"

/* What the plane kernel is specialised by. The passes' variants come with each launch. */
typedef struct {
    wf_sweep_tile tiles[2];
    bool is_shared; /* the planes lie in shared memory, and not in L2 */
    bool streams;   /* the source and the target are not met again while L2 could hold them */
    bool has_column_aside; /* the last one stays in the source between the passes */
    /* In shared memory: the lines of each pass in a plane, and the strides in scalars. */
    int plane_lines[2], plane_stride, axis_stride[2];
} wf_plane_variant;

/* Planes of equal shape, as the outer loops of both passes' lines. */
typedef struct {
    int64_t count;
    int64_t lines[2]; /* of each pass, in one */
    int64_t bytes;    /* of one, between the passes */
} wf_planes;

typedef struct {
    int multiprocessors, most_shared_bytes, l2_bytes;
} wf_plane_limits;

typedef struct {
    wf_plane_variant variant;
    wf_ticket_order order; /* through L2 */
    int64_t slice_planes;  /* likewise */
    int64_t blocks;
} wf_plane_launch;

/* Panels have at most that share of L2, and rows of so many bytes if those begin within cache
 * lines. */
enum { WF_L2_OVER_WIDEST_PANEL = 6, WF_RAGGED_PANEL_BYTES = 512 };

bool wf_outgrows_l2(int64_t bytes, int64_t l2_bytes);

/* Whether the kernel may gain by taking these two passes, on the GPUs that it is fitted to. */
bool wf_suits_plane_kernel(const wf_sweep_candidate *candidate);

/* Each of these returns whether that way suits. The first takes planes that have no other axes than
 * the passes'. The second takes the most bytes of a ring, or 0 if each plane has a place. */
bool wf_plan_shared_planes(const wf_sweep_variant passes[2], const wf_planes *planes,
                           const wf_plane_limits *limits, wf_plane_launch *launch);
bool wf_plan_planes_in_l2(const wf_sweep_variant passes[2], const wf_planes *planes,
                          const wf_plane_limits *limits, int64_t ring_bytes,
                          wf_plane_launch *launch);

#endif
