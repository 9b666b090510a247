/* A row batch of the Fourier kernel, and what its files offer each other. */
#ifndef WF_HOST_KERNEL_FOURIER_BATCH_H
#define WF_HOST_KERNEL_FOURIER_BATCH_H

#include "host/kernel/fourier/interleaved.h"
#include "host/kernel/parts.h"

#define load_batch WF_OWN(load_batch)
#define store_batch WF_OWN(store_batch)
#define begin_real_batch WF_OWN(begin_real_batch)
#define end_real_batch WF_OWN(end_real_batch)
#define r2c_intraline WF_OWN(r2c_intraline)
#define twiddle_batch WF_OWN(twiddle_batch)

/* Each row has the lines of one strip after those of another, in whole vectors. */
typedef struct {
    const wf_panel *panel;
    const wf_fourier_plan *plan;
    char *rows;
    int64_t pitch;
    wf_traffic *traffic; /* NULL if none is under way */
    bool fuses_r2c;      /* the half spectra are contiguous, and moving them takes the r2c step */

    int64_t first_line, line_count, strips;
    int64_t vectors;  /* of each strip in a row */
    int64_t from, to; /* bytes from the panel's first line to the batch's */
} fourier_batch;

WF_INLINE vector *batch_row(const fourier_batch *batch, int64_t row) {
    return (vector *)(batch->rows + row * batch->pitch);
}

WF_INLINE void account_rows(const fourier_batch *batch, int64_t vectors) {
    if (batch->traffic)
        account(batch->traffic, vectors);
}

/* The r2c step for frequencies 0 and `points`, whose real parts are the sum and the difference of
 * the parts of the complex transform's first number. */
WF_INLINE vector fold_ends(vector first, vector last) {
    return multiply_add(pair_real_parts(last, last), signs(), pair_real_parts(first, first));
}

WF_INLINE void unfold_ends(vector *first, vector *last) {
    vector both = fold_ends(*first, swap_parts(*first));
    *first = pair_real_parts(both, splat(0));
    *last = pair_imaginary_parts(both, splat(0));
}

/* ---- ends.c: for the lines that no stage loads or stores ---- */

void load_batch(const fourier_batch *batch);
void store_batch(const fourier_batch *batch);

/* ---- steps.c ---- */

/* From a half spectrum to the points of a complex transform, and from its frequencies to one. */
void begin_real_batch(const fourier_batch *batch);
void end_real_batch(const fourier_batch *batch);

/* Either of those, on one contiguous line of at least two vectors. `to` is not `from`. */
void r2c_intraline(const wf_fourier_plan *plan, wf_line_kind kind, const char *from, char *to);

/* Applies the panel's twiddle. */
void twiddle_batch(const fourier_batch *batch);

#endif
