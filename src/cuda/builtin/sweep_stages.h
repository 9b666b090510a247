/* The stages of a pass's complex transform, and a kernel's share of them. */
#ifndef WF_CUDA_BUILTIN_SWEEP_STAGES_H
#define WF_CUDA_BUILTIN_SWEEP_STAGES_H

#include "planner/pass.h"

/* A kernel counts the entries of a line, padding included, in 32 bits. */
enum { WF_MOST_CUDA_POINTS = 1 << 29, WF_MOST_CUDA_RADICES = 16 };

/* A line of so many points, padding included, takes one kernel on any GPU and in any layout. */
enum { WF_ALWAYS_WHOLE_POINTS = 2560 };

typedef struct {
    int count, radix[WF_MOST_CUDA_RADICES];
} wf_cuda_radices;

/* The stages of the smooth factor come first. Any rough factor is then a cyclic convolution, whose
 * stages go forward, and in reverse order backward; see kernels/convolution.cuh. */
typedef struct {
    int64_t points, rough, cycle; /* without a rough factor, that is 1 and the cycle 0 */
    wf_cuda_radices smooth, forward;
    int prime_pairs; /* see kernels/prime_stage.cuh */
} wf_cuda_stages;

/* Counts through the smooth, forward and backward stages, and then the step that leads to the half
 * spectrum of an even real line. Zeroed, it is all that a pass has. */
typedef struct {
    int first, end;
} wf_stage_range;

/* The first nine are the kernel's definitions of those names. */
typedef struct {
    wf_cuda_radices smooth, forward, backward;
    int64_t earlier, sublines;
    int prime_pairs;
    bool pairs_reals, is_first, is_last;
    int64_t span, cycle_span; /* of a line of the tile: before the convolution, and within it */
} wf_kernel_stages;

/* They follow from the number of points alone, as the same bits need. */
wf_cuda_stages wf_cuda_stages_of(const wf_pass *pass);

static inline bool wf_is_rader(const wf_cuda_stages *stages) {
    return stages->rough > 1 && stages->cycle == stages->rough - 1;
}

/* The entries of a whole line, at their most. */
static inline int64_t wf_padded_points(const wf_cuda_stages *stages) {
    return stages->cycle > stages->rough ? stages->points / stages->rough * stages->cycle
                                         : stages->points;
}

/* Whether the range of all stages ends with the step to a half spectrum. */
bool wf_ends_with_couples(const wf_pass *pass, wefft_direction direction);

wf_kernel_stages wf_kernel_stages_of(const wf_pass *pass, wefft_direction direction,
                                     wf_stage_range range);

#endif
