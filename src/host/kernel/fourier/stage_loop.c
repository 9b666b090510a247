/* The loop of one stage, compiled for each straight radix, and once for the larger primes. */
#include "host/kernel/fourier/loops.h"

#include "host/kernel/fourier/butterflies.h"

/* The first two do nothing but load, transform and store whole vectors. */
typedef enum { BARE, TWIDDLED, GENERAL } variant;

/* Partial vectors take several instructions without AVX-512's masks, and are not worth unrolling.
 */
enum { HAS_MASKS = !IS_NARROW };

__attribute__((noinline)) static void load_some_legs(const char *from, const int64_t *legs,
                                                     int radix, int some, vector *x) {
    for (int q = 0; q < radix; q++)
        x[q] = load_some(from + legs[q], some);
}

__attribute__((noinline)) static void store_some_legs(char *to, const int64_t *legs, int radix,
                                                      int some, const vector *x) {
    for (int q = 0; q < radix; q++)
        store_some(to + legs[q], x[q], some);
}

WF_INLINE void take_legs(const char *from, const int64_t *legs, int radix, int some, vector *x) {
    if (!some) {
        WF_UNROLL_LEGS
        for (int q = 0; q < radix; q++)
            x[q] = load(from + legs[q]);
        return;
    }
    vector apart[WF_LARGEST_STRAIGHT_RADIX];
    if (!HAS_MASKS)
        load_some_legs(from, legs, radix, some, apart);
    WF_UNROLL_LEGS
    for (int q = 0; q < radix; q++)
        x[q] = HAS_MASKS ? load_some(from + legs[q], some) : apart[q];
}

WF_INLINE void give_legs(char *to, const int64_t *legs, int radix, int some, bool is_nontemporal,
                         const vector *x) {
    vector apart[WF_LARGEST_STRAIGHT_RADIX];
    if (some) {
        WF_UNROLL_LEGS
        for (int q = 0; q < radix; q++)
            if (HAS_MASKS)
                store_some(to + legs[q], x[q], some);
            else
                apart[q] = x[q];
        if (!HAS_MASKS)
            store_some_legs(to, legs, radix, some, apart);
    } else if (!IS_NARROW && is_nontemporal) {
        WF_UNROLL_LEGS
        for (int q = 0; q < radix; q++)
            store_nontemporal(to + legs[q], x[q]);
    } else {
        WF_UNROLL_LEGS
        for (int q = 0; q < radix; q++)
            store(to + legs[q], x[q]);
    }
}

/* `left` of the rows' `bytes` are yet to be met. It takes a vector's last byte, since one that
 * straddles two cache lines shares the first with the vector before. */
WF_INLINE void prefetch_legs(const char *first, const int64_t *legs, int radix, int64_t left,
                             int64_t bytes) {
    enum { AHEAD_BYTES = 8 * WF_CACHE_LINE };
    if (IS_NARROW && (uintptr_t)first % WF_CACHE_LINE >= VECTOR_BYTES)
        return;
    int64_t ahead = wf_min(AHEAD_BYTES, bytes);
    first += ahead + VECTOR_BYTES - 1 - (ahead >= left ? bytes : 0);
    legs += ahead >= left ? radix : 0;
    WF_UNROLL_LEGS
    for (int q = 0; q < radix; q++)
        __builtin_prefetch(first + legs[q]);
}

/* One butterfly's place in the loop. */
typedef struct {
    char *from, *to;
    const int64_t *from_legs, *to_legs;
    const scalar *twiddles;
} place;

WF_INLINE void straight_butterfly(const stage_loop *loop, place at, int radix, variant kind,
                                  const radix_roots *roots) {
    bool is_general = kind == GENERAL;
    vector x[WF_LARGEST_STRAIGHT_RADIX];
    take_legs(at.from, at.from_legs, radix, is_general ? loop->from.some : 0, x);
    butterfly(x, radix, roots);
    if (kind == TWIDDLED || (is_general && radix <= WF_LARGEST_TWIDDLED_RADIX && at.twiddles)) {
        WF_UNROLL_LEGS
        for (int64_t q = 1; q < radix; q++)
            x[q] = times_number(x[q], &at.twiddles[2 * (q - 1)]);
    } else if (is_general && loop->scale != 1) {
        WF_UNROLL_LEGS
        for (int q = 0; q < radix; q++)
            x[q] *= splat(loop->scale);
    }
    give_legs(at.to, at.to_legs, radix, is_general ? loop->to.some : 0,
              is_general && loop->is_nontemporal, x);
}

WF_INLINE vector take_leg(const stage_loop *loop, place at, int q) {
    const char *from = at.from + at.from_legs[q];
    return loop->from.some ? load_some(from, loop->from.some) : load(from);
}

WF_INLINE void give_leg(const stage_loop *loop, place at, int64_t q, vector value) {
    if (at.twiddles && q > 0)
        value = times_number(value, &at.twiddles[2 * (q - 1)]);
    if (loop->scale != 1)
        value *= splat(loop->scale);
    if (loop->to.some)
        store_some(at.to + at.to_legs[q], value, loop->to.some);
    else
        put(at.to + at.to_legs[q], value, loop->is_nontemporal);
}

/* As odd_butterfly, for a block of frequencies at a time, whose sums stay in the registers. */
WF_INLINE void prime_butterfly(const stage_loop *loop, place at, int radix) {
    int half = radix / 2;
    vector sums[WF_LARGEST_PRIME_RADIX / 2], differences[WF_LARGEST_PRIME_RADIX / 2];
    vector first = take_leg(loop, at, 0), total = first;
    for (int j = 0; j < half; j++) {
        vector low = take_leg(loop, at, j + 1), high = take_leg(loop, at, radix - 1 - j);
        sums[j] = low + high;
        differences[j] = low - high;
        total += sums[j];
    }
    give_leg(loop, at, 0, total);
    const scalar *roots = loop->roots;
    for (int block = 1; block <= half; block += WF_PRIME_BLOCK) {
        vector cosines[WF_PRIME_BLOCK] = {first, first, first, first}, sines[WF_PRIME_BLOCK] = {0};
        for (int j = 0; j < half; j++) {
            WF_UNROLL_LEGS
            for (int i = 0; i < WF_PRIME_BLOCK; i++, roots += 2) {
                cosines[i] = multiply_add(sums[j], splat(roots[0]), cosines[i]);
                sines[i] = multiply_add(differences[j], splat(roots[1]), sines[i]);
            }
        }
        WF_UNROLL_LEGS
        for (int i = 0; i < WF_PRIME_BLOCK; i++)
            if (block + i <= half) {
                vector minus, plus;
                join_sums(cosines[i], sines[i], signs(), &minus, &plus);
                give_leg(loop, at, block + i, minus);
                give_leg(loop, at, radix - block - i, plus);
            }
    }
}

/* Before a butterfly, from which on the rows have `left` bytes. */
WF_INLINE void move_traffic(const stage_loop *loop, place at, int radix, int64_t left) {
    if (loop->from.prefetches)
        prefetch_legs(at.from, at.from_legs, radix, left, loop->vectors * VECTOR_BYTES);
    if (loop->to.prefetches)
        prefetch_legs(at.to, at.to_legs, radix, left, loop->vectors * VECTOR_BYTES);
    if (loop->ahead)
        look_ahead(loop->ahead, radix);
    if (loop->traffic)
        account(loop->traffic, radix);
}

WF_INLINE void run_loop(const stage_loop *loop, int radix, bool is_straight, variant kind) {
    radix_roots roots;
    if (is_straight)
        load_roots(loop->roots, radix, &roots);
    place row = {loop->from.first, loop->to.first, loop->from.legs, loop->to.legs, loop->twiddles};
    int64_t bytes = loop->vectors * VECTOR_BYTES;
    for (int64_t butterflies = loop->butterflies; butterflies > 0; butterflies--) {
        place at = row;
        for (int64_t strips = loop->strips; strips > 0; strips--) {
            const char *end = at.from + bytes;
            do {
                if (kind == GENERAL)
                    move_traffic(loop, at, radix, end - at.from);
                if (is_straight)
                    straight_butterfly(loop, at, radix, kind, &roots);
                else
                    prime_butterfly(loop, at, radix);
                at.from += VECTOR_BYTES;
                at.to += VECTOR_BYTES;
                WF_FORGET(at.from);
                WF_FORGET(at.to);
            } while (at.from != end);
            at.from += loop->from.strip_stride - bytes;
            at.to += loop->to.strip_stride - bytes;
        }
        row.from += loop->from.stride;
        row.to += loop->to.stride;
        row.from_legs += loop->from.legs_step;
        row.to_legs += loop->to.legs_step;
        if (kind == TWIDDLED || (kind == GENERAL && row.twiddles))
            row.twiddles += 2 * (radix - 1L);
    }
}

/* Whether host/fourier/radices.c may ask for it. */
WF_INLINE bool is_needed(int radix, variant kind) {
    return radix <= WF_LARGEST_LEADING_RADIX ||
           (!IS_NARROW && (radix <= WF_LARGEST_TWIDDLED_RADIX || kind != TWIDDLED));
}

/* One function for each, so that each has the registers to itself. */
#define VARIANT(n, kind)                                                                           \
    static void kind##_##n(const stage_loop *loop) {                                               \
        if (is_needed(n, kind))                                                                    \
            run_loop(loop, n, true, kind);                                                         \
    }
#define VARIANTS(n) VARIANT(n, BARE) VARIANT(n, TWIDDLED) VARIANT(n, GENERAL)
WF_FOR_EACH_FOURIER_RADIX(VARIANTS)

__attribute__((noinline)) static void run_prime_loop(const stage_loop *loop) {
    run_loop(loop, loop->radix, false, GENERAL);
}

void run_stage_loop(const stage_loop *loop) {
#define ENTRY(n) [n] = {BARE_##n, TWIDDLED_##n, GENERAL_##n},
    static void (*const loops[][3])(const stage_loop *) = {WF_FOR_EACH_FOURIER_RADIX(ENTRY)};
    bool is_general = loop->from.some | loop->to.some | loop->from.prefetches |
                      loop->to.prefetches | loop->is_nontemporal | (loop->scale != 1) |
                      (loop->traffic != NULL) | (loop->ahead != NULL);
    if (wf_is_straight_radix(loop->radix))
        loops[loop->radix][is_general ? GENERAL : loop->twiddles ? TWIDDLED : BARE](loop);
    else
        run_prime_loop(loop);
}
