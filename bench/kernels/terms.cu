/* The pointwise steps of terms.c as plain kernels. A gradient's box has ROWS by COLUMNS in a plane.
 */

struct alignas(2 * sizeof(REAL)) Complex {
    REAL re, im;
};

struct Job {
    const void *from;
    void *to;
    const REAL *k;
    long long size, field_stride, start[3];
};

static inline void cross(const Job &job, long long first) {
    REAL u[PER_THREAD][6];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++)
        for (int f = 0; f < 6 && first + i * BLOCK_THREADS < job.size; f++)
            u[i][f] = ((const REAL *)job.from)[f * job.field_stride + first + i * BLOCK_THREADS];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++)
        for (int f = 0; f < 3 && first + i * BLOCK_THREADS < job.size; f++) {
            int a = (f + 1) % 3, b = (f + 2) % 3;
            ((REAL *)job.to)[f * job.field_stride + first + i * BLOCK_THREADS] =
                u[i][a] * u[i][3 + b] - u[i][b] * u[i][3 + a];
        }
}

static inline void differentiate(const Job &job, long long first) {
    Complex u[PER_THREAD];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++)
        if (first + i * BLOCK_THREADS < job.size)
            u[i] = ((const Complex *)job.from)[first + i * BLOCK_THREADS];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        unsigned long long at = first + i * BLOCK_THREADS;
        unsigned long long index[] = {at / COLUMNS / ROWS, at / COLUMNS % ROWS, at % COLUMNS};
        for (int d = 0; d < 3 && at < job.size; d++) {
            REAL k = __ldg(job.k + job.start[d] + index[d]);
            ((Complex *)job.to)[d * job.field_stride + at] = {-k * u[i].im, k * u[i].re};
        }
    }
}

extern "C" __global__ void kernel(Job job) {
    long long first = (long long)blockIdx.x * BLOCK_THREADS * PER_THREAD + threadIdx.x;
    if (IS_GRADIENT)
        differentiate(job, first);
    else
        cross(job, first);
}
