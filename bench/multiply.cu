/* The kernel that a user would write: one thread multiplies one complex element by its factor. */

struct alignas(2 * sizeof(REAL)) Complex {
    REAL re, im;
};

#if COMPLEX_FACTOR
typedef Complex Factor;
#else
typedef REAL Factor;
#endif

extern "C" __global__ void multiply(Complex *__restrict__ spectrum,
                                    const Factor *__restrict__ factor, long long count) {
    long long i = (long long)blockIdx.x * THREADS + threadIdx.x;
    if (i >= count)
        return;
    Complex x = spectrum[i];
    Factor f = factor[i];
#if COMPLEX_FACTOR
    spectrum[i] = {x.re * f.re - x.im * f.im, x.re * f.im + x.im * f.re};
#else
    spectrum[i] = {x.re * f, x.im * f};
#endif
}
