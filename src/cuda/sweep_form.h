/* What the sweep kernel is specialised by: a pass's stages, and the shape of a block's tile. */
#ifndef WF_CUDA_SWEEP_FORM_H
#define WF_CUDA_SWEEP_FORM_H

#include "cuda/kernels/arguments.h"
#include "cuda/modules.h"

enum {
    WF_MOST_RADICES = 8,
    WF_LEAST_SHARED_BYTES = 80 << 10 /* that a block must be able to have, for the longest line */
};

/* They follow from the number of points alone, as the same bits need. */
typedef struct {
    int count, radix[WF_MOST_RADICES];
} wf_radices;

/* How a launch's lines lie in one array. */
typedef struct {
    bool is_across; /* side by side, rather than each in a run of its own */
    bool has_pairs; /* the two scalars of an entry are one aligned access */
} wf_line_access;

typedef struct {
    wf_pass pass;
    wefft_direction direction;
    bool is_single, turns;
    wefft_type from_type, to_type;
    int terms[2]; /* of the maps before and after, for a cosine or sine kind */
    wf_line_access from, to, factor;
    int loops, segments;
    bool has_many_lines; /* 2^31 or more */
} wf_sweep_form;

/* Whether the kernel can do the pass, whatever the layout and the GPU. */
bool wf_sweep_kernel_serves(const wf_pass *pass, bool is_single);

wf_line_form wf_line_form_of(const wf_pass *pass);

/* These two take a pass that the kernel serves. */
wf_radices wf_radices_of(const wf_pass *pass);

/* `most_shared_bytes` is a block's limit. Sets the number of lines that a block takes. */
wf_kernel wf_sweep_kernel(const wf_sweep_form *form, int most_shared_bytes, int *block_lines);

#endif
