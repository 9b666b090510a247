/* The three multiplications of Bluestein's method, one entry to a thread.
 *
 * SCALAR, float or double, is that of the lines. The tables are those of the forward direction; a
 * backward transform is the conjugate of the forward transform of the conjugate. */
#include "arguments.h"

template <typename Scalar> struct alignas(2 * sizeof(Scalar)) Complex { Scalar real, imaginary; };

using Wide = Complex<double>;

static __device__ Wide times_entry(Wide a, const void *table, long long index) {
    Wide b = static_cast<const Wide *>(table)[index];
    return {a.real * b.real - a.imaginary * b.imaginary,
            a.real * b.imaginary + a.imaginary * b.real};
}

/* A half spectrum is completed by its mirror image. Entries that are their own count as real. */
static __device__ Wide load(const wf_bluestein_arguments &lines, long long line, long long k) {
    bool is_mirrored = k >= lines.count;
    long long offset = line * lines.distance + (is_mirrored ? lines.length - k : k) * lines.stride;
    if (lines.is_real)
        return {static_cast<const SCALAR *>(lines.data)[offset], 0};
    Complex<SCALAR> entry = static_cast<const Complex<SCALAR> *>(lines.data)[offset];
    if (lines.is_half_spectrum && (k == 0 || 2 * k == lines.length))
        return {entry.real, 0};
    return {entry.real, is_mirrored == lines.is_backward ? entry.imaginary : -entry.imaginary};
}

static __device__ void store(const wf_bluestein_arguments &lines, long long line, long long k,
                             Wide value) {
    long long offset = line * lines.distance + k * lines.stride;
    if (lines.is_real)
        static_cast<SCALAR *>(lines.data)[offset] = value.real;
    else
        static_cast<Complex<SCALAR> *>(lines.data)[offset] = {
            SCALAR(value.real), SCALAR(lines.is_backward ? -value.imaginary : value.imaginary)};
}

extern "C" __global__ void __launch_bounds__(WF_BLOCK_THREADS)
    wf_kernel(const wf_bluestein_arguments lines) {
    long long index = (long long)blockIdx.x * WF_BLOCK_THREADS + threadIdx.x;
    long long line = index / lines.threads_per_line, k = index % lines.threads_per_line;
    if (line >= lines.batch)
        return;
    Wide &entry = static_cast<Wide *>(lines.padded)[line * lines.padded_length + k];
    if (lines.step == WF_BLUESTEIN_LOAD)
        entry = k < lines.length ? times_entry(load(lines, line, k), lines.chirp, k) : Wide{};
    else if (lines.step == WF_BLUESTEIN_FILTER)
        entry = times_entry(entry, lines.spectrum, k);
    else
        store(lines, line, k, times_entry(entry, lines.chirp, k));
}
