/* Mixing opposite entries of an axis, in place. */
#include "halfcomplex.h"

#include <stdlib.h>

/* The scalars that a rank fetches at a time, so that they stay in cache. */
enum { FETCHED_SCALARS = 1 << 16 };

int mixed_side(const request *wanted, int axis) {
    if (wanted->family != R2R || wanted->shape[axis] < 3 || wanted->kinds[axis] > FFTW_HC2R)
        return -1;
    return wanted->kinds[axis] == FFTW_HC2R ? WEFFT_IN : WEFFT_OUT;
}

/* Row 0 has no opposite. */
static range paired_rows(const mixing *mix) {
    bool has_first = mix->rows.start == 0 && mix->rows.count > 0;
    return (range){mix->rows.start + has_first, mix->rows.count - has_first};
}

static wefft_status plan_fetch(mixing *mix, int64_t block, MPI_Comm comm, const pool_user *user) {
    mix->width = FETCHED_SCALARS / block + 1;
    mix->width = mix->width < mix->inner ? mix->width : mix->inner;
    range rows = paired_rows(mix);
    wefft_box in = {.count = {rows.count, mix->width}, .stride = {mix->inner, 1}};
    wefft_box out = {.count = {rows.count, mix->width}};
    if (rows.count > 0) {
        in.start[0] = rows.start - 1;
        out.start[0] = mix->length - rows.start - rows.count;
    }
    mix->opposite = calloc((size_t)(rows.count * mix->width + 1), sizeof(double));
    if (!mix->opposite)
        wefft_refuse(WEFFT_NO_MEMORY, "there is no memory for a halfcomplex kind");
    wefft_problem transpose = {.ndim = 2,
                               .shape = {mix->length - 1, mix->width},
                               .type = mix->is_single ? WEFFT_F32 : WEFFT_F64,
                               .kind = {WEFFT_NONE, WEFFT_NONE},
                               .in = &in,
                               .out = &out};
    return pool_create_plan(user, comm, &transpose, (plan_settings){.threads = 1}, &mix->fetch);
}

wefft_status mixing_create(const request *wanted, int axis, const pool_user *user, mixing *made) {
    wefft_side side = (wefft_side)mixed_side(wanted, axis);
    slab_layout layout = layout_of(wanted, side);
    *made = (mixing){side, wanted->is_single, wanted->shape[axis], 1, .inner = wanted->fields};
    int64_t *extent = &made->outer;
    for (int place = 0; place < wanted->ndim; place++) {
        int d = layout.swaps_axes && place < 2 ? 1 - place : place;
        range held = {0, wanted->shape[d]};
        if (d == layout.cut_axis)
            held = block_of_rank(held.count, layout.block, wanted->comm);
        if (d == axis) {
            made->rows = held;
            extent = &made->inner;
        } else {
            *extent *= held.count;
        }
    }
    bool is_spread = axis == layout.cut_axis && layout.block < made->length;
    return is_spread ? plan_fetch(made, layout.block, wanted->comm, user) : WEFFT_OK;
}

static double load(const mixing *mix, const void *array, int64_t index) {
    return mix->is_single ? ((const float *)array)[index] : ((const double *)array)[index];
}

static void store(const mixing *mix, void *array, int64_t index, double value) {
    if (mix->is_single)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

/* The Hartley entries k and n - k are re - im and re + im, and the halfcomplex ones re and im. */
static double mixed(const mixing *mix, bool is_low, double own, double opposite) {
    if (mix->side == WEFFT_IN)
        return is_low ? own - opposite : own + opposite;
    return is_low ? own / 2 + opposite / 2 : own / 2 - opposite / 2;
}

/* The copy of the mixing tells the compiler that the stores do not change it. */
static void mix_whole_axis(const mixing mix, void *array) {
    for (int64_t line = 0; line < mix.outer; line++)
        for (int64_t k = 1; 2 * k < mix.rows.count; k++) {
            int64_t low = (line * mix.length + k) * mix.inner;
            int64_t high = (line * mix.length + mix.length - k) * mix.inner;
            for (int64_t i = 0; i < mix.inner; i++) {
                double a = load(&mix, array, low + i), b = load(&mix, array, high + i);
                store(&mix, array, low + i, mixed(&mix, true, a, b));
                store(&mix, array, high + i, mixed(&mix, false, b, a));
            }
        }
}

/* The fetched columns begin at `first`, and the leading ones may be done already. */
static void mix_fetched(const mixing mix, void *array, int64_t first, int64_t done) {
    range rows = paired_rows(&mix);
    for (int64_t k = rows.start; k < rows.start + rows.count; k++) {
        int64_t own = (k - mix.rows.start) * mix.inner + first;
        int64_t opposite = (rows.start + rows.count - 1 - k) * mix.width;
        for (int64_t i = done; i < mix.width && 2 * k != mix.length; i++)
            store(&mix, array, own + i,
                  mixed(&mix, 2 * k < mix.length, load(&mix, array, own + i),
                        load(&mix, mix.opposite, opposite + i)));
    }
}

wefft_status mixing_run(const mixing *mix, void *array) {
    if (!mix->fetch) {
        mix_whole_axis(*mix, array);
        return WEFFT_OK;
    }
    range rows = paired_rows(mix);
    for (int64_t column = 0; column < mix->inner; column += mix->width) {
        int64_t first = column + mix->width < mix->inner ? column : mix->inner - mix->width;
        size_t offset = (size_t)((rows.start - mix->rows.start) * mix->inner + first) *
                        (mix->is_single ? sizeof(float) : sizeof(double));
        wefft_status status =
            wefft_forward(mix->fetch, rows.count ? (char *)array + offset : NULL, mix->opposite);
        if (status != WEFFT_OK)
            return status;
        mix_fetched(*mix, array, first, column - first);
    }
    return WEFFT_OK;
}

void mixing_destroy(mixing *mix, const pool_user *user) {
    pool_drop_plan(user, mix->fetch);
    free(mix->opposite);
}
