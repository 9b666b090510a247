/* Makes half spectra Hermitian, without changing the real part of their inverse transform.
 *
 * cuFFT's result is undefined for any other spectrum. Only the planes of the r2c axis that are
 * their own mirror images can break the symmetry. SCALAR is float or double. */
#include "arguments.h"

struct alignas(2 * sizeof(SCALAR)) Complex {
    SCALAR real, imaginary;
};

extern "C" __global__ void __launch_bounds__(WF_BLOCK_THREADS)
    wf_kernel(const wf_hermitian_arguments spectra) {
    long long index = (long long)blockIdx.x * WF_BLOCK_THREADS + threadIdx.x;
    long long first = index % spectra.planes * spectra.plane_stride;
    index /= spectra.planes;
    long long here = 0, mirror = 0;
    for (int axis = 1; axis >= 0; axis--) {
        long long k = index % spectra.length[axis];
        index /= spectra.length[axis];
        here += k * spectra.stride[axis];
        mirror += (k == 0 ? 0 : spectra.length[axis] - k) * spectra.stride[axis];
    }
    if (index >= spectra.batch || here > mirror)
        return;

    Complex *plane = static_cast<Complex *>(spectra.data) + first + index * spectra.distance;
    if (here == mirror) {
        plane[here].imaginary = 0;
        return;
    }
    Complex a = plane[here], b = plane[mirror];
    SCALAR real = a.real / 2 + b.real / 2, imaginary = a.imaginary / 2 - b.imaginary / 2;
    plane[here] = {real, imaginary};
    plane[mirror] = {real, -imaginary};
}
