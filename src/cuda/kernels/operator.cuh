/* An operator's source, as a function of one point. It comes before all other code and definitions,
 * so that it may use any name. Its own definitions are
 *
 *     WF_SCALAR, WF_VALUE            float or double; real or complex
 *     WF_FROM_FIELDS, WF_TO_FIELDS
 *     WF_NDIM */
namespace wf_user {

using real = WF_SCALAR;

template <class Scalar> struct PairOf { using Type = double2; };
template <> struct PairOf<float> { using Type = float2; };

/* It converts to and from CUDA's own pair, which is what cuComplex and cuFFT use. */
struct complex : PairOf<real>::Type {
    using Pair = PairOf<WF_SCALAR>::Type;
    using Part = WF_SCALAR;

    __device__ complex(Part x = 0) : Pair{x, 0} {}
    template <class X, class Y> __device__ complex(X x, Y y) : Pair{Part(x), Part(y)} {}
    __device__ complex(double2 z) : complex(z.x, z.y) {}
    __device__ complex(float2 z) : complex(z.x, z.y) {}

    __device__ Part real() const {
        return x;
    }
    __device__ Part imag() const {
        return y;
    }

    friend __device__ complex operator-(complex a) {
        return {-a.x, -a.y};
    }
    friend __device__ complex operator+(complex a, complex b) {
        return {a.x + b.x, a.y + b.y};
    }
    friend __device__ complex operator-(complex a, complex b) {
        return {a.x - b.x, a.y - b.y};
    }
    friend __device__ complex operator*(complex a, Part b) {
        return {a.x * b, a.y * b};
    }
    friend __device__ complex operator*(Part a, complex b) {
        return b * a;
    }
    friend __device__ complex operator*(complex a, complex b) {
        return {fma(a.x, b.x, -(a.y * b.y)), fma(a.x, b.y, a.y * b.x)};
    }
    friend __device__ complex operator/(complex a, Part b) {
        return {a.x / b, a.y / b};
    }
    friend __device__ complex operator/(complex a, complex b) {
        Part size = fmax(fabs(b.x), fabs(b.y)); /* so that the norm stays in range */
        return a * conj(b / size) / (norm(b / size) * size);
    }
    template <class Other> __device__ complex &operator+=(Other b) {
        return *this = *this + b;
    }
    template <class Other> __device__ complex &operator-=(Other b) {
        return *this = *this - b;
    }
    template <class Other> __device__ complex &operator*=(Other b) {
        return *this = *this * b;
    }
    template <class Other> __device__ complex &operator/=(Other b) {
        return *this = *this / b;
    }

    /* As friends, these do not hide the functions of reals. */
    friend __device__ complex conj(complex a) {
        return {a.x, -a.y};
    }
    friend __device__ Part norm(complex a) {
        return fma(a.x, a.x, a.y * a.y);
    }
    friend __device__ Part abs(complex a) {
        return hypot(a.x, a.y);
    }
    friend __device__ complex exp(complex a) {
        return complex{cos(a.y), sin(a.y)} * exp(a.x);
    }
};

using Value = WF_VALUE;

__device__ __forceinline__ void at_point(const Value (&from)[WF_FROM_FIELDS],
                                         Value (&to)[WF_TO_FIELDS],
                                         const long long (&index)[WF_NDIM], void *context) {
    [[maybe_unused]] const complex I = {0, 1};
    {
#include "source"
    }
}

} // namespace wf_user
