/* Complex arithmetic on SCALAR, and forward transforms of 1 to 16 points in registers. Every fused
 * multiply-add is spelled out, so the bits do not depend on the code around them. */
#ifndef WF_CUDA_KERNELS_BUTTERFLIES_CUH
#define WF_CUDA_KERNELS_BUTTERFLIES_CUH

#define INLINE __device__ __forceinline__

template <class Scalar> struct PairOf { using Type = double2; };
template <> struct PairOf<float> { using Type = float2; };
template <class Scalar> using Pair = typename PairOf<Scalar>::Type;
using Complex = Pair<SCALAR>;

INLINE Complex operator+(Complex a, Complex b) {
    return {a.x + b.x, a.y + b.y};
}

INLINE Complex operator-(Complex a, Complex b) {
    return {a.x - b.x, a.y - b.y};
}

INLINE Complex operator*(Complex a, SCALAR b) {
    return {a.x * b, a.y * b};
}

INLINE Complex operator*(Complex a, Complex b) {
    return {fma(a.x, b.x, -(a.y * b.y)), fma(a.x, b.y, a.y * b.x)};
}

INLINE Complex multiply_add(Complex a, SCALAR b, Complex sum) {
    return {fma(a.x, b, sum.x), fma(a.y, b, sum.y)};
}

INLINE Complex conjugate(Complex a) {
    return {a.x, -a.y};
}

INLINE Complex times_minus_i(Complex a) {
    return {a.y, -a.x};
}

struct Root {
    double re, im;
};

/* exp(-2 pi i power / order), for powers from 1 to below half an odd order, or a quarter of 16. */
template <int order> INLINE Root first_root(int power) {
    if constexpr (order == 3) {
        constexpr Root roots[] = {{-0.5, -0.8660254037844386}};
        return roots[power - 1];
    }
    if constexpr (order == 5) {
        constexpr Root roots[] = {{0.30901699437494745, -0.9510565162951535},
                                  {-0.8090169943749475, -0.5877852522924731}};
        return roots[power - 1];
    }
    if constexpr (order == 7) {
        constexpr Root roots[] = {{0.6234898018587335, -0.7818314824680298},
                                  {-0.2225209339563144, -0.9749279121818236},
                                  {-0.9009688679024191, -0.4338837391175581}};
        return roots[power - 1];
    }
    if constexpr (order == 9) {
        constexpr Root roots[] = {{0.766044443118978, -0.6427876096865394},
                                  {0.17364817766693036, -0.984807753012208},
                                  {-0.5, -0.8660254037844386},
                                  {-0.9396926207859084, -0.3420201433256687}};
        return roots[power - 1];
    }
    if constexpr (order == 11) {
        constexpr Root roots[] = {{0.8412535328311812, -0.5406408174555976},
                                  {0.41541501300188644, -0.9096319953545183},
                                  {-0.14231483827328514, -0.9898214418809327},
                                  {-0.6548607339452851, -0.7557495743542583},
                                  {-0.9594929736144974, -0.28173255684142967}};
        return roots[power - 1];
    }
    if constexpr (order == 13) {
        constexpr Root roots[] = {
            {0.8854560256532099, -0.46472317204376856}, {0.5680647467311558, -0.8229838658936564},
            {0.12053668025532305, -0.992708874098054},  {-0.3546048870425356, -0.9350162426854148},
            {-0.7485107481711011, -0.6631226582407952}, {-0.970941817426052, -0.23931566428755777}};
        return roots[power - 1];
    }
    if constexpr (order == 16) {
        constexpr Root roots[] = {{0.9238795325112867, -0.3826834323650898},
                                  {0.7071067811865476, -0.7071067811865476},
                                  {0.3826834323650898, -0.9238795325112867}};
        return roots[power - 1];
    }
    return {1, 0};
}

template <int order> INLINE Complex root(int power) {
    bool is_mirrored = 2 * power > order;
    Root value = power ? first_root<order>(is_mirrored ? order - power : power) : Root{1, 0};
    return {SCALAR(value.re), SCALAR(is_mirrored ? -value.im : value.im)};
}

template <int radix> INLINE void butterfly(Complex (&x)[radix]);

template <int radix> INLINE void power_of_two_butterfly(Complex (&x)[radix]) {
    Complex even[radix / 2], odd[radix / 2];
#pragma unroll
    for (int j = 0; j < radix / 2; j++) {
        even[j] = x[2 * j];
        odd[j] = x[2 * j + 1];
    }
    butterfly(even);
    butterfly(odd);
#pragma unroll
    for (int k = 0; k < radix / 2; k++) {
        int sixteenths = 16 / radix * k;
        Complex turned = sixteenths < 4 ? odd[k] : times_minus_i(odd[k]);
        if (sixteenths % 4)
            turned = turned * root<16>(sixteenths % 4);
        x[k] = even[k] + turned;
        x[k + radix / 2] = even[k] - turned;
    }
}

/* Opposite points are paired, and so are opposite results. */
template <int radix> INLINE void odd_butterfly(Complex (&x)[radix]) {
    constexpr int half = radix / 2;
    Complex first = x[0], sum[half], difference[half];
#pragma unroll
    for (int j = 0; j < half; j++) {
        sum[j] = x[j + 1] + x[radix - 1 - j];
        difference[j] = x[j + 1] - x[radix - 1 - j];
        x[0] = x[0] + sum[j];
    }
#pragma unroll
    for (int k = 1; k <= half; k++) {
        Complex cosines = first, sines = difference[0] * root<radix>(k).y;
#pragma unroll
        for (int j = 0; j < half; j++) {
            Complex factor = root<radix>((j + 1) * k % radix);
            cosines = multiply_add(sum[j], factor.x, cosines);
            if (j > 0)
                sines = multiply_add(difference[j], factor.y, sines);
        }
        x[k] = cosines - times_minus_i(sines);
        x[radix - k] = cosines + times_minus_i(sines);
    }
}

/* Good and Thomas's mapping, which needs no twiddles between coprime factors. */
template <int rows, int columns> INLINE void coprime_butterfly(Complex (&x)[rows * columns]) {
    Complex by_row[rows][columns], by_column[columns][rows];
#pragma unroll
    for (int i = 0; i < rows * columns; i++)
        by_row[i / columns][i % columns] =
            x[(i / columns * columns + i % columns * rows) % (rows * columns)];
#pragma unroll
    for (int row = 0; row < rows; row++)
        butterfly(by_row[row]);
#pragma unroll
    for (int i = 0; i < rows * columns; i++)
        by_column[i % columns][i / columns] = by_row[i / columns][i % columns];
#pragma unroll
    for (int column = 0; column < columns; column++)
        butterfly(by_column[column]);
#pragma unroll
    for (int k = 0; k < rows * columns; k++)
        x[k] = by_column[k % columns][k % rows];
}

template <int radix> INLINE void butterfly(Complex (&x)[radix]) {
    constexpr int twos = radix & -radix;
    if constexpr (radix == 1)
        return;
    else if constexpr (twos == radix)
        power_of_two_butterfly(x);
    else if constexpr (twos > 1)
        coprime_butterfly<twos, radix / twos>(x);
    else if constexpr (radix == 15)
        coprime_butterfly<3, 5>(x);
    else
        odd_butterfly(x);
}

#endif
