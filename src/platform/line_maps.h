/* Pre- and post-processing: any pass, as a forward complex transform between two sparse real
 * matrices. The r2r kinds, zero fill, truncation and the real-to-complex step all lie in
 * the matrices, so an engine that has a complex transform has them all. */
#ifndef WF_PLATFORM_LINE_MAPS_H
#define WF_PLATFORM_LINE_MAPS_H

#include "planner/pass.h"

enum { WF_MOST_TERMS = 4, WF_NO_COLUMN = -1 };

/* Scalar r of the result is the sum over t of factor[r * terms + t] times the source's scalar
 * column[r * terms + t]. A row's columns rise, and end early with WF_NO_COLUMN and a factor of
 * zero. Two rows have the same columns or none in common, and at most four have the same. */
typedef struct {
    int64_t rows;
    int terms;
    int32_t *column;
    double *factor;
} wf_line_map;

/* Complex numbers count as two scalars, the real part first. Before the transform, no set of rows
 * has more columns than rows; after it, none has more rows than columns. */
typedef struct {
    int64_t points; /* of the complex transform */
    /* 2 for an r2r kind on complex lines. The real and the imaginary parts then go
     * through all three steps apart, and scalar s of part p is the line's scalar 2 s + p. */
    int parts;
    wf_line_map before, after;
} wf_line_maps;

/* 0 for a Fourier pass, the number of its cosine or sine kind, with III as 2, or WF_HARTLEY. */
enum { WF_HARTLEY = 5 };
int wf_pass_family(const wf_pass *pass);
bool wf_pass_is_sine(const wf_pass *pass);

/* Whether the pass is a backward Fourier transform, or of kind III in this direction. */
bool wf_pass_is_transposed(const wf_pass *pass, wefft_direction direction);

/* The points of a pass's complex transform; the same for its two directions. */
int64_t wf_pass_points(const wf_pass *pass);

/* Whatever the status, the maps are passed to wf_line_maps_free. */
wefft_status wf_line_maps_make(const wf_pass *pass, wefft_direction direction, wf_line_maps *maps);

/* Valid on zeroed maps. */
void wf_line_maps_free(wf_line_maps *maps);

#endif
