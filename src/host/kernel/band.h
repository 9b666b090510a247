/* What the files of a band offer each other. See host/band.h. */
#ifndef WF_HOST_KERNEL_BAND_H
#define WF_HOST_KERNEL_BAND_H

#include "host/band.h"
#include "host/kernel/parts.h"

#define run_band_butterflies WF_OWN(run_band_butterflies)
#define mix_into_band WF_OWN(mix_into_band)
#define mix_out_of_band WF_OWN(mix_out_of_band)

typedef struct {
    const wf_panel *panel;
    int64_t pitch;     /* bytes between the band's rows */
    int64_t row_bytes; /* of the rows outside it */
    wf_traffic *traffic;
} band;

WF_INLINE char *row_of(const band *self, int64_t index) {
    return (char *)self->panel->tiles + index * self->pitch;
}

/* ---- band_radices.c ---- */

/* Only the first two have twiddles. */
typedef enum { INTO_BAND, WITHIN_BAND, LAST_IN_BAND, OUT_OF_BAND } band_form;

/* The same butterfly of every tile. */
typedef struct {
    char *first;                           /* leg 0 in the band */
    int64_t leg_stride;                    /* bytes between the legs there */
    int64_t bytes;                         /* of each leg's complex numbers; at least one entry's */
    char *rows[WF_LARGEST_UNROLLED_RADIX]; /* the legs outside the band, interleaved */
    bool prefetches;                       /* INTO_BAND: along its rows, and on into the next */
    char *next_rows[WF_LARGEST_UNROLLED_RADIX];
    const scalar *twiddles, *roots;
    scalar scale; /* OUT_OF_BAND */
} butterfly_row;

/* OUT_OF_BAND may store each leg in its own row of the band. */
void run_band_butterflies(const butterfly_row *row, int radix, band_form form);

/* ---- band_mixes.c: the two ends of a band of real rows ---- */

void mix_into_band(const band *self);
void mix_out_of_band(const band *self); /* but for the rows of zeros */

#endif
