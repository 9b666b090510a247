/* Complex arithmetic on SCALAR, and forward transforms of a few points in registers. Every fused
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

/* A number below 1, in units of 2^-64. The compiler works out roots in these, since it has nothing
 * else that is more precise than a double. */
using Fraction = unsigned long long;

constexpr __device__ Fraction product_of(Fraction a, Fraction b) {
    return (a >> 32) * (b >> 32) + ((a >> 32) * unsigned(b) >> 32) +
           ((b >> 32) * unsigned(a) >> 32);
}

/* exp(-2 pi i power / order), by Taylor's series within an eighth of a turn. */
constexpr __device__ Complex root_of(int power, int order) {
    constexpr Fraction eighth_turn = 0xc90fdaa22168c235;
    constexpr double unit = 1.0 / 4294967296.0 / 4294967296.0;
    int quarters = (4 * power + order / 2) / order, rest = 2 * (4 * power - quarters * order);
    int size = rest < 0 ? -rest : rest;
    Fraction angle = eighth_turn / order * size + eighth_turn % order * size / order;
    Fraction sums[2] = {0, 0}; /* the cosine less 1, and the sine */
    Fraction term = angle;
    for (int n = 1; term; term = product_of(term, angle) / ++n)
        sums[n % 2] += n & 2 ? -term : term;
    double re = size ? double(sums[0]) * unit : 1, im = double(sums[1]) * (rest < 0 ? unit : -unit);
    for (; quarters > 0; quarters--) {
        double last = re;
        re = im;
        im = -last;
    }
    return {SCALAR(re), SCALAR(im)};
}

template <int order> struct Roots {
    Complex to_the[order];
    constexpr __device__ Roots() : to_the{} {
        for (int power = 0; power < order; power++)
            to_the[power] = root_of(power, order);
    }
};

template <int radix> INLINE void butterfly(Complex (&x)[radix]);

template <int radix> INLINE void power_of_two_butterfly(Complex (&x)[radix]) {
    constexpr Roots<radix> roots;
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
        Complex turned = k == 0           ? odd[k]
                         : 4 * k == radix ? times_minus_i(odd[k])
                                          : odd[k] * roots.to_the[k];
        x[k] = even[k] + turned;
        x[k + radix / 2] = even[k] - turned;
    }
}

/* Opposite points are paired, and so are opposite results. */
template <int radix> INLINE void odd_butterfly(Complex (&x)[radix]) {
    constexpr int half = radix / 2;
    constexpr Roots<radix> roots;
    Complex first = x[0], sum[half], difference[half];
#pragma unroll
    for (int j = 0; j < half; j++) {
        sum[j] = x[j + 1] + x[radix - 1 - j];
        difference[j] = x[j + 1] - x[radix - 1 - j];
        x[0] = x[0] + sum[j];
    }
#pragma unroll
    for (int k = 1; k <= half; k++) {
        Complex cosines = first, sines = difference[0] * roots.to_the[k].y;
#pragma unroll
        for (int j = 0; j < half; j++) {
            Complex factor = roots.to_the[(j + 1) * k % radix];
            cosines = multiply_add(sum[j], factor.x, cosines);
            if (j > 0)
                sines = multiply_add(difference[j], factor.y, sines);
        }
        x[k] = cosines - times_minus_i(sines);
        x[radix - k] = cosines + times_minus_i(sines);
    }
}

/* Good and Thomas's mapping needs no twiddles between coprime factors. Others take Cooley and
 * Tukey's. */
template <int rows, int columns> INLINE void composite_butterfly(Complex (&x)[rows * columns]) {
    constexpr int radix = rows * columns;
    constexpr bool are_coprime = columns % rows != 0;
    constexpr Roots<radix> roots;
    Complex by_row[rows][columns], by_column[columns][rows];
#pragma unroll
    for (int i = 0; i < radix; i++)
        by_row[i / columns][i % columns] =
            x[(i / columns * (are_coprime ? columns : 1) + i % columns * rows) % radix];
#pragma unroll
    for (int row = 0; row < rows; row++)
        butterfly(by_row[row]);
#pragma unroll
    for (int i = 0; i < radix; i++) {
        int row = i / columns, column = i % columns, power = are_coprime ? 0 : row * column;
        by_column[column][row] =
            power ? by_row[row][column] * roots.to_the[power] : by_row[row][column];
    }
#pragma unroll
    for (int column = 0; column < columns; column++)
        butterfly(by_column[column]);
#pragma unroll
    for (int k = 0; k < radix; k++)
        x[k] = by_column[k % columns][are_coprime ? k % rows : k / columns];
}

template <int radix> INLINE void butterfly(Complex (&x)[radix]) {
    constexpr int twos = radix & -radix;
    if constexpr (radix == 1)
        return;
    else if constexpr (twos == radix)
        power_of_two_butterfly(x);
    else if constexpr (twos > 1)
        composite_butterfly<twos, radix / twos>(x);
    else if constexpr (radix % 3 == 0 && radix > 9)
        composite_butterfly<3, radix / 3>(x);
    else if constexpr (radix % 5 == 0 && radix > 5)
        composite_butterfly<5, radix / 5>(x);
    else
        odd_butterfly(x);
}

#endif
