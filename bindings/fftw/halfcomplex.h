/* FFTW's halfcomplex kinds, from the Hartley kind. The two spectra differ only in how entries k and
 * n - k are mixed: for FFTW_HC2R before the transform, and for FFTW_R2HC after it. */
#ifndef WEFFT_FFTW_HALFCOMPLEX_H
#define WEFFT_FFTW_HALFCOMPLEX_H

#include "pool.h"
#include "request.h"

/* The mixing along one axis of an array that is outer x rows x inner in memory. */
typedef struct {
    wefft_side side;
    bool is_single;
    int64_t length, outer, inner;
    range rows;

    /* If several ranks hold the axis, a transpose fetches the opposite rows, `width` columns at a
     * time. */
    wefft_plan *fetch;
    int64_t width;
    void *opposite;
} mixing;

/* The side on which an axis of the request needs mixing, or -1. */
int mixed_side(const request *wanted, int axis);

/* All are collective. Whatever the status, the mixing is passed to mixing_destroy. */
wefft_status mixing_create(const request *wanted, int axis, const pool_user *user, mixing *made);
wefft_status mixing_run(const mixing *mix, void *array);
void mixing_destroy(mixing *mix, const pool_user *user);

#endif
