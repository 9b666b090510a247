/* Ranks launch shapes by the time that a model gives them. It asks nothing of a GPU. */
#ifndef WF_CUDA_COPY_LAUNCH_MODEL_H
#define WF_CUDA_COPY_LAUNCH_MODEL_H

#include "cuda/copy/tiles.h"

/* All but the first are limits of one multiprocessor. */
typedef struct {
    int multiprocessors;
    int threads, blocks, registers, shared_bytes;
} wf_gpu_limits;

enum { WF_SECTOR_BYTES = 32 }; /* the least that memory moves */

/* Copies of one face. */
typedef struct {
    wf_copy_face face;
    bool reads_whole_sectors, writes_whole_sectors; /* all rows begin where a sector does */
    double faces;                                   /* in all */
    double launches;
} wf_copy_load;

enum { WF_MOST_LOADS = 32 };

/* Starts zeroed. */
typedef struct {
    int count;
    int widest_element_bytes;
    wf_copy_load loads[WF_MOST_LOADS];
} wf_workload;

/* When the workload is full, it keeps the largest loads. */
void wf_workload_add(wf_workload *workload, const wf_copy_load *load);

/* The model's parts, and their outcome. Each ratio is 1 at best. */
typedef struct {
    int resident_blocks; /* on a multiprocessor */
    double fill;         /* the share of the tiles' area that holds data */
    double conflicts;    /* passes through shared memory, over the fewest possible */
    double traffic;      /* bytes that memory moves, over those of the data */
    double cycles;
} wf_launch_estimate;

/* The shape works for the load's elements. */
wf_launch_estimate wf_estimate_launch(const wf_gpu_limits *gpu, wf_launch_shape shape,
                                      const wf_copy_load *load);

/* Fills `best` with up to `most` shapes that work, the quickest first, and returns their number. Of
 * shapes that give all loads the same tiles and threads, it lists one. */
int wf_rank_launch_shapes(const wf_gpu_limits *gpu, const wf_workload *workload,
                          wf_launch_shape *best, int most);

#endif
