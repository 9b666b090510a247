/* What the sweep kernel is specialised by: a pass's stages, and the layout of its lines. */
#ifndef WF_CUDA_BUILTIN_SWEEP_VARIANT_H
#define WF_CUDA_BUILTIN_SWEEP_VARIANT_H

#include "cuda/builtin/sweep_stages.h"
#include "cuda/jit/modules.h"
#include "cuda/kernels/arguments.h"

enum { WF_LEAST_SHARED_BYTES = 48 << 10 }; /* that any GPU gives a block */

/* The planner knows no GPU, and goes by this. */
static inline int64_t wf_planned_l2_bytes(const wf_sweep_candidate *candidate) {
    return candidate->cache_bytes ? candidate->cache_bytes : 50 << 20;
}

/* How a launch's lines lie in one array. */
typedef struct {
    bool is_across; /* side by side, rather than each in a run of its own */
    bool has_pairs; /* the two scalars of an entry are one aligned access */
    bool is_dense;  /* each line is contiguous, and all lie at one distance */
    bool is_ragged; /* they lie side by side, in rows that begin within sectors */
    bool is_peer;   /* some of them lie in another GPU */
    bool has_rows;  /* a table tells where the elements are; see cuda/row_tables.h */
    int step;       /* in scalars, if the kernel is to know it; else 0 */
} wf_line_access;

typedef struct {
    wf_pass pass;
    wefft_direction direction;
    bool is_single, has_pointwise;
    wefft_type from_type, to_type;
    wf_line_access from, to, factor;
    int loops, segments;
    int64_t lines;         /* of the launch; 0: many */
    wf_stage_range stages; /* these two are zero unless several kernels share a line */
    int subline_loop;
    bool is_turned; /* see kernels/transform.cuh */
    bool is_wide;   /* 32 bits cannot count the lines, or the bytes of a step along one */
} wf_sweep_variant;

/* Whether one kernel can do the pass, whatever the layout, if a block may have so many bytes of
 * shared memory. */
bool wf_sweep_kernel_serves(const wf_pass *pass, bool is_single, int most_shared_bytes);

/* The same for the pass, a product and the pass's inverse, on any GPU. */
bool wf_sweep_kernel_fuses_pointwise(const wf_pass *pass, bool is_single);

wf_line_variant wf_line_variant_of(const wf_pass *pass);

wf_kernel_stages wf_variant_stages(const wf_sweep_variant *variant);

/* Appends the definitions that bear on the arithmetic to a text of WF_DEFINITIONS_SIZE. */
void wf_define_pass(const wf_sweep_variant *variant, char *text);

#endif
