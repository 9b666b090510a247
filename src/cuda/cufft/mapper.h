/* One of a pass's two line maps on the GPU, and the kernel that applies it. */
#ifndef WF_CUDA_CUFFT_MAPPER_H
#define WF_CUDA_CUFFT_MAPPER_H

#include "cuda/jit/modules.h"
#include "cuda/kernels/arguments.h"

typedef struct wf_map_tables wf_map_tables;

typedef enum { WF_BEFORE, WF_AFTER } wf_map_end;

/* What the map kernel is specialised by. A line that goes in two parts counts as two real ones. */
typedef struct {
    wefft_type from_type, to_type;
    int terms;
} wf_map_variant;

typedef struct {
    wf_map_tables *tables; /* shared by the plan's equal passes */
    wf_map_end end;
    wf_map_variant variant;
    double scale;
    wf_module *module;
} wf_mapper;

/* Lines in memory, counted in scalars. Along the pass's axis, the view holds a line's parts. */
typedef struct {
    char *first;
    wf_view view;
    int64_t step;         /* between the elements of a line */
    int64_t start, count; /* of the elements that are there */
} wf_strided_lines;

/* Jobs that wait for their launch. */
typedef struct {
    const wf_mapper *mapper;
    CUstream stream;
    wf_map_arguments arguments; /* starts zeroed */
} wf_map_queue;

/* For the one pass of a sweep: from its source to complex lines, or from those to its target, with
 * its scale. Whatever the status, the mapper is passed to wf_mapper_free. */
wefft_status wf_mapper_prepare(wf_mapper *mapper, wf_device *device, const wf_sweep *sweep,
                               wf_map_end end);

/* Valid on a zeroed mapper. Its runs are complete. */
void wf_mapper_free(wf_mapper *mapper, wf_device *device);

/* Maps the lines that both sides have, if any. Those of `from` are whole. Addresses need be aligned
 * only to the scalar. The work is on the stream after wf_map_queue_flush at the latest. */
wefft_status wf_map_queue_add(wf_map_queue *queue, const wf_strided_lines *from,
                              const wf_strided_lines *to);
wefft_status wf_map_queue_flush(wf_map_queue *queue);

wf_cuda_kernel wf_map_kernel(const wf_map_variant *variant);

#endif
