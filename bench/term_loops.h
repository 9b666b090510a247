/* The loops of terms.c, which includes this once for each precision, with REAL and NAMED defined.
 */

/* It may work in place. */
static void NAMED(cross)(const wefft_points *points) {
    const REAL *u = points->from;
    REAL *to = points->to;
    int64_t n = points->box.field_stride, size = points->size;
#pragma omp simd
    for (int64_t p = 0; p < size; p++) {
        REAL x = u[n + p] * u[5 * n + p] - u[2 * n + p] * u[4 * n + p];
        REAL y = u[2 * n + p] * u[3 * n + p] - u[p] * u[5 * n + p];
        REAL z = u[p] * u[4 * n + p] - u[n + p] * u[3 * n + p];
        to[p] = x;
        to[n + p] = y;
        to[2 * n + p] = z;
    }
}

static void NAMED(differentiate)(const wefft_points *points, const REAL *k) {
    const wefft_box *box = &points->box;
    const REAL *restrict u = points->from, *along = k + box->start[2];
    REAL *restrict x = points->to, *restrict y = x + 2 * box->field_stride;
    REAL *restrict z = y + 2 * box->field_stride;
    for (int64_t i = 0, p = 0; i < box->count[0]; i++)
        for (int64_t j = 0; j < box->count[1]; j++) {
            REAL kx = k[box->start[0] + i], ky = k[box->start[1] + j];
            for (int64_t l = 0; l < box->count[2]; l++, p += 2) {
                REAL re = -u[p + 1], im = u[p];
                x[p] = kx * re, x[p + 1] = kx * im;
                y[p] = ky * re, y[p + 1] = ky * im;
                z[p] = along[l] * re, z[p + 1] = along[l] * im;
            }
        }
}
