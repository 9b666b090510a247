/* A 1-D plan: the tables for transforming lines, for any vector width.
 *
 * Most lines go to the Fourier kernel; see host/fourier/fourier_plan.h. Tiles serve the others:
 * those with line maps, with a very large prime factor, or with a foreign engine.
 *
 * A tile is an array of entries, and an entry is a complex vector: the real and the imaginary parts
 * of one element of each line. Every line so sees the same operations, whatever its lane. Stages
 * run in place and always forward; they leave the results in a scrambled order, and a backward
 * transform is a forward one with its results in reverse. The tables sort out both at no cost. */
#ifndef WF_HOST_PLAN_1D_PLAN_1D_H
#define WF_HOST_PLAN_1D_PLAN_1D_H

#include "core/sizes.h"
#include "core/tables.h"
#include "host/fourier/fourier_plan.h"
#include "host/plan_1d/factors.h"
#include "host/plan_1d/submatrices.h"
#include "planner/pass.h"

/* An engine other than the built-in one. It transforms forward, in place and in natural order,
 * `lanes` lines whose element k of line l is the interleaved complex number k * lanes + l. */
typedef struct {
    wefft_status (*plan)(int64_t points, int lanes, bool single, void **plan);
    void (*execute)(void *plan, bool single, void *lines);
    void (*destroy)(void *plan, bool single);
    const char *(*version)(void);
} wf_foreign_engine;

/* What all lines of a sweep have in common. */
typedef struct {
    bool single;
    int lanes;
    const wf_foreign_engine *engine; /* NULL: the built-in one */
    wf_table_account *account;       /* that counts their tables; may be NULL */
} wf_line_format;

/* Whether a vector is less than a cache line. */
static inline bool wf_is_narrow(const wf_line_format *format) {
    return format->lanes * (format->single ? 4 : 8) < WF_CACHE_LINE;
}

/* One level of decimation in frequency, on blocks of radix * span entries. */
typedef struct {
    int radix;
    int64_t span;
    void *twiddles; /* radix - 1 for each of the span's butterflies */
    void *roots;    /* of an odd radix, or of the odd factor of an even one */
} wf_butterflies;

/* The step that can also load or store a tile of lines that lie side by side. That saves a trip
 * through the tile, and changes no operation on the numbers. */
typedef enum { WF_APART, WF_WITH_STAGE, WF_WITH_SUBMATRICES } wf_fusion;

typedef struct {
    wf_line_format format;
    wf_line_kind kind; /* WF_COMPLEX_LINES if it has submatrices */
    int64_t length;
    int64_t points;               /* of the complex transform: half of an even real length */
    int64_t from_count, to_count; /* elements in a line */
    int from_width, to_width;     /* scalars in an element */
    /* If the Fourier kernel serves the lines, this is all that they need. Otherwise NULL. */
    const wf_fourier_plan *fourier;

    int64_t size; /* that the stages transform: `points`, or the length of a convolution */
    int stage_count;
    wf_butterflies stages[WF_MOST_RADICES];
    int32_t *position; /* the entry in which the stages leave each frequency */
    /* A length with a large prime factor is a convolution with a kernel of this spectrum. It has
     * Rader's `powers` or Bluestein's `chirp`. */
    void *kernel_spectrum, *chirp;
    int32_t *powers;
    void *foreign_plan;
    void *real_twiddles; /* for an even real length */

    int32_t *slot;   /* the entry that holds result k of the complex transform */
    int32_t *input;  /* the vector that gets each scalar of the line; NULL: their own order */
    int32_t *output; /* the vector that holds each scalar of the finished line */
    int64_t tile_entries;
    wf_fusion load_fusion, store_fusion;

    /* A pass that is not plain has submatrices around a forward transform, for each of its parts.
     */
    int parts; /* 0: plain */
    int64_t part_entries;
    wf_submatrices submatrices;

    /* All that it points to is shared: a convolution's tables between the directions too. */
    wf_table_reference *tables, *convolution_tables;
} wf_plan_1d;

/* Each real is then a point of its own. */
static inline bool wf_is_odd_real(const wf_plan_1d *lines) {
    return lines->kind != WF_COMPLEX_LINES && lines->points == lines->length;
}

/* Under the built-in engine. */
bool wf_suits_fourier_kernel(const wf_pass *pass);
wf_fourier_recipe wf_fourier_recipe_of(const wf_pass *pass, wefft_direction direction,
                                       const wf_line_format *format);

/* For a table that follows from these alone. */
wf_table_request wf_pass_table_request(const wf_table_type *type, const wf_pass *pass,
                                       wefft_direction direction, const wf_line_format *format,
                                       const void *recipe);

/* Whatever the status, the plan is passed to wf_plan_1d_free. */
wefft_status wf_plan_1d_make(const wf_pass *pass, wefft_direction direction,
                             const wf_line_format *format, wf_plan_1d *lines);
void wf_plan_1d_free(wf_plan_1d *lines);

#endif
