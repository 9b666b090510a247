/* The plain loops on the host. They spell out the products, which C's complex type would guard. */
#include "multiply.h"

static void scale_doubles(double *restrict x, const double *restrict factor, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        x[2 * i] *= factor[i];
        x[2 * i + 1] *= factor[i];
    }
}

static void scale_floats(float *restrict x, const float *restrict factor, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        x[2 * i] *= factor[i];
        x[2 * i + 1] *= factor[i];
    }
}

static void turn_doubles(double *restrict x, const double *restrict factor, int64_t count) {
    for (int64_t i = 0; i < 2 * count; i += 2) {
        double re = x[i], im = x[i + 1];
        x[i] = re * factor[i] - im * factor[i + 1];
        x[i + 1] = re * factor[i + 1] + im * factor[i];
    }
}

static void turn_floats(float *restrict x, const float *restrict factor, int64_t count) {
    for (int64_t i = 0; i < 2 * count; i += 2) {
        float re = x[i], im = x[i + 1];
        x[i] = re * factor[i] - im * factor[i + 1];
        x[i + 1] = re * factor[i + 1] + im * factor[i];
    }
}

void multiply(wefft_platform platform, void *spectrum, const void *factor, wefft_type factor_type,
              int64_t count) {
    if (platform == WEFFT_CUDA) {
#ifdef HAVE_CUDA_HEADERS
        multiply_on_gpu(spectrum, factor, factor_type, count);
#endif
    } else if (factor_type == WEFFT_F64) {
        scale_doubles(spectrum, factor, count);
    } else if (factor_type == WEFFT_F32) {
        scale_floats(spectrum, factor, count);
    } else if (factor_type == WEFFT_C128) {
        turn_doubles(spectrum, factor, count);
    } else {
        turn_floats(spectrum, factor, count);
    }
}
