/* The tables with which the Fourier kernel transforms lines of one length.
 *
 * The kernel works on a row batch: row k has point k of several lines, as interleaved complex
 * numbers. Stages run in place on the rows, by decimation in frequency, and every butterfly is a
 * forward one. The order in which points enter and leave the rows does the rest: it reverses the
 * digits, applies Good's index map, and reverses the legs for a backward transform. */
#ifndef WF_HOST_FOURIER_FOURIER_PLAN_H
#define WF_HOST_FOURIER_FOURIER_PLAN_H

#include "core/tables.h"
#include "host/fourier/radices.h"

/* The loop of a large prime finds so many pairs of frequencies at once. */
enum { WF_PRIME_BLOCK = 4 };

/* Butterflies on blocks of radix * span rows. */
typedef struct {
    int radix;
    int64_t span;
    void *twiddles; /* radix - 1 for each of the span's butterflies; or NULL */
    /* Of a straight radix, for its small and its large odd factor, and each k up to half of that:
     * the cosine of root k, and its sine over the largest sine. That sine itself stands at k = 0.
     * The forward roots of the factors' product follow. Of a larger prime: for each block of
     * frequencies and each pair of legs, the block's cosines and sines. */
    void *roots;
} wf_fourier_stage;

typedef struct {
    int64_t points;
    wf_fourier_radices radices;
    wf_fourier_stage stages[WF_MOST_STAGES];
    int32_t *source, *result; /* the point that each row takes, and the frequency that it gives */
    /* Their inverses. Entry `points` is the spare row, for a half spectrum's last frequency. */
    int32_t *row_of_point, *row_of_frequency;
    int32_t *leg_points; /* `source`, butterfly by butterfly of the first stage */
    void *real_twiddles; /* if the points are pairs of reals; see wf_make_real_twiddles */
} wf_fourier_plan;

typedef struct {
    int64_t points;
    wefft_direction direction;
    bool single, pairs_reals;
    int lanes;        /* the complex numbers in a vector */
    bool interleaves; /* see wf_pass */
} wf_fourier_recipe;

/* The table is a wf_fourier_plan. */
wefft_status wf_acquire_fourier_plan(const wf_fourier_recipe *recipe, wf_table_account *account,
                                     wf_table_reference **reference);

/* For SIMD within a line, whose first stage takes neighbouring butterflies as its lanes. The table
 * is a pointer to that stage's twiddles: a vector for each leg but the first, of each such group.
 * The last group ends with the span, and so may overlap the one before. */
wefft_status wf_acquire_intraline_twiddles(const wf_fourier_recipe *recipe,
                                           const wf_fourier_plan *plan, wf_table_account *account,
                                           wf_table_reference **reference);

#endif
