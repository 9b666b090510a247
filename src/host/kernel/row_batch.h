/* What the files of a row batch offer each other. See host/plan_1d/row_batch.h. */
#ifndef WF_HOST_KERNEL_ROW_BATCH_H
#define WF_HOST_KERNEL_ROW_BATCH_H

#include "host/kernel/parts.h"
#include "host/plan_1d/row_batch.h"

#define run_row_batch_butterflies WF_OWN(run_row_batch_butterflies)
#define submatrix_into_row_batch WF_OWN(submatrix_into_row_batch)
#define submatrix_out_of_row_batch WF_OWN(submatrix_out_of_row_batch)

typedef struct {
    const wf_panel *panel;
    int64_t pitch;     /* bytes between its rows */
    int64_t row_bytes; /* of the rows in the arrays */
    wf_traffic *traffic;
} row_batch;

WF_INLINE char *row_of(const row_batch *self, int64_t index) {
    return (char *)self->panel->tiles + index * self->pitch;
}

/* ---- row_batch_radices.c ---- */

/* Only the first two have twiddles. */
typedef enum {
    INTO_ROW_BATCH,
    WITHIN_ROW_BATCH,
    LAST_IN_ROW_BATCH,
    OUT_OF_ROW_BATCH
} row_batch_variant;

/* The same butterfly of every tile. */
typedef struct {
    char *first;                           /* leg 0 in the row batch */
    int64_t leg_stride;                    /* bytes between the legs there */
    int64_t bytes;                         /* of each leg's complex numbers; at least one entry's */
    char *rows[WF_LARGEST_UNROLLED_RADIX]; /* the legs outside the row batch, interleaved */
    bool prefetches; /* INTO_ROW_BATCH: along its rows, and on into the next */
    char *next_rows[WF_LARGEST_UNROLLED_RADIX];
    const scalar *twiddles, *roots;
    scalar scale; /* OUT_OF_ROW_BATCH */
} butterfly_row;

/* OUT_OF_ROW_BATCH may store each leg back into its own row. */
void run_row_batch_butterflies(const butterfly_row *row, int radix, row_batch_variant variant);

/* ---- row_batch_ends.c: the two ends of a row batch of real rows ---- */

void submatrix_into_row_batch(const row_batch *self);
void submatrix_out_of_row_batch(const row_batch *self); /* but for the rows of zeros */

#endif
