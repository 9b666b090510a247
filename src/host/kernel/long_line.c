/* The steps around the transform of one long line, on interleaved complex numbers. */
#include "host/kernel/parts.h"

void multiply_line(void *to, const void *from, const void *factors, int64_t count,
                   bool conjugates_before, bool conjugates_after) {
    const scalar *x = from;
    const scalar *w = factors;
    scalar *y = to;
    scalar before = conjugates_before ? -1 : 1;
    scalar after = conjugates_after ? -1 : 1;
    for (int64_t i = 0; i < 2 * count; i += 2) {
        scalar re = x[i], im = before * x[i + 1];
        y[i] = re * w[i] - im * w[i + 1];
        y[i + 1] = after * (re * w[i + 1] + im * w[i]);
    }
}

void scale_line(void *line, int64_t scalars, double factor) {
    scalar *x = line;
    for (int64_t i = 0; i < scalars; i++)
        x[i] *= (scalar)factor;
}

void mix_real_line(void *line, int64_t points, const void *twiddles, wefft_direction direction) {
    scalar *x = line;
    scalar factor = direction == WEFFT_FORWARD ? (scalar)0.5 : 1;
    scalar first = x[0], second = x[direction == WEFFT_FORWARD ? 1 : 2 * points];
    x[0] = first + second;
    x[1] = x[2 * points + 1] = 0;
    x[direction == WEFFT_FORWARD ? 2 * points : 1] = first - second;
    for (int64_t k = 1; k <= points / 2; k++) {
        const scalar *w = (const scalar *)twiddles + 2 * k;
        scalar *low = &x[2 * k], *high = &x[2 * (points - k)];
        scalar even_re = factor * (low[0] + high[0]), even_im = factor * (low[1] - high[1]);
        scalar re = low[0] - high[0], im = low[1] + high[1];
        scalar odd_re = re * w[0] - im * w[1], odd_im = re * w[1] + im * w[0];
        high[0] = even_re - odd_re;
        high[1] = odd_im - even_im;
        low[0] = even_re + odd_re;
        low[1] = even_im + odd_im;
    }
}

void mirror_line(void *line, int64_t points) {
    scalar *x = line;
    x[1] = 0;
    for (int64_t k = 1; k <= points / 2; k++) {
        x[2 * (points - k)] = x[2 * k];
        x[2 * (points - k) + 1] = -x[2 * k + 1];
    }
}
