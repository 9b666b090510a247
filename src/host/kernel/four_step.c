/* The steps around the transform of one long line: see host/four_step/four_step_kernel.h. */
#include "host/four_step/four_step_kernel.h"
#include "host/kernel/butterflies.h"
#include "host/kernel/parts.h"

#include <string.h>

/* Entries that stay in the first-level cache between the parts of a step. */
enum { BLOCK = WF_SEQUENCE_BLOCK };

WF_INLINE void multiply_entries(scalar *restrict x, const scalar *restrict w, int64_t count,
                                scalar sign_before, scalar sign_after) {
    for (int64_t i = 0; i < 2 * count; i += 2) {
        scalar re = x[i], im = sign_before * x[i + 1];
        x[i] = re * w[i] - im * w[i + 1];
        x[i + 1] = sign_after * (re * w[i + 1] + im * w[i]);
    }
}

static void multiply_line(void *entries, const void *factors, wf_work_range range,
                          bool conjugates_before, bool conjugates_after) {
    multiply_entries((scalar *)entries + 2 * range.begin, (const scalar *)factors + 2 * range.begin,
                     range.end - range.begin, conjugates_before ? -1 : 1,
                     conjugates_after ? -1 : 1);
}

static void scale_line(void *line, int64_t scalars, double factor) {
    scalar *x = line;
    for (int64_t i = 0; i < scalars; i++)
        x[i] *= (scalar)factor;
}

/* The part of a range that lies in the block of entry `first`, from that one on. */
static wf_work_range block_from(int64_t first, wf_work_range range) {
    return (wf_work_range){first, wf_min(range.end, (first / BLOCK + 1) * BLOCK)};
}

static void list_terms(const wf_root_sequence *sequence, wf_work_range range, scalar *restrict to) {
    for (int64_t first = range.begin; first < range.end;) {
        wf_block_start start = sequence->starts[first / BLOCK];
        const wf_complex *steps = &sequence->steps[first % BLOCK];
        int64_t count = block_from(first, range).end - first;
        for (int64_t i = 0; i < count; i++) {
            wf_complex term = wf_term_of_block(start, steps[i]);
            to[2 * i] = (scalar)term.re;
            to[2 * i + 1] = (scalar)term.im;
        }
        first += count;
        to += 2 * count;
    }
}

/* The entries that begin at frequency k, and that end at points - k. */
typedef struct {
    complex_vector low, high;
} opposites;

WF_INLINE complex_vector reverse_entry(complex_vector value) {
    return (complex_vector){reverse(value.re), reverse(value.im)};
}

WF_INLINE opposites r2c_opposites(const char *from, const scalar *twiddles, int64_t points,
                                  int64_t k, vector factor) {
    opposites both = {
        load_shuffled(from + k * COMPLEX_BYTES),
        reverse_entry(load_shuffled(from + (points - k - LANES + 1) * COMPLEX_BYTES))};
    r2c_pair(&both.low, &both.high, load_shuffled((const char *)twiddles), factor);
    return both;
}

WF_INLINE void store_opposites(char *to, int64_t points, int64_t k, opposites both) {
    store_shuffled(to + (points - k - LANES + 1) * COMPLEX_BYTES, reverse_entry(both.high));
    store_shuffled(to + k * COMPLEX_BYTES, both.low);
}

/* The last vector may overlap the one before, and so is read before that is written. */
static void r2c_step_block(char *to, const char *from, int64_t points, const scalar *twiddles,
                           wefft_direction direction, wf_work_range block) {
    vector factor = splat(direction == WEFFT_FORWARD ? (scalar)0.5 : 1);
    int64_t tail = block.end - LANES;
    opposites last = r2c_opposites(from, twiddles + 2 * (tail - block.begin), points, tail, factor);
    for (int64_t k = block.begin; k < tail; k += LANES)
        store_opposites(to, points, k,
                        r2c_opposites(from, twiddles + 2 * (k - block.begin), points, k, factor));
    store_opposites(to, points, tail, last);
}

void r2c_step_ends(scalar *to, const scalar *from, int64_t points, wefft_direction direction) {
    bool is_forward = direction == WEFFT_FORWARD;
    scalar first = from[0], second = from[is_forward ? 1 : 2 * points];
    to[0] = first + second;
    to[1] = is_forward ? 0 : first - second;
    if (is_forward) {
        to[2 * points] = first - second;
        to[2 * points + 1] = 0;
    }
}

static void r2c_step_range(const wf_four_step_maps *maps, int64_t points, const void *from,
                           void *to, wf_work_range range) {
    if (range.begin == 0)
        r2c_step_ends(to, from, points, maps->direction);
    for (wf_work_range block = {wf_max(1, range.begin), 0}; block.begin < range.end;
         block.begin = block.end) {
        scalar twiddles[2 * (BLOCK + LANES)];
        block.end = range.end - block.begin < BLOCK + LANES ? range.end : block.begin + BLOCK;
        list_terms(&maps->real_twiddles, block, twiddles);
        r2c_step_block(to, from, points, twiddles, maps->direction, block);
    }
}

static void twiddle_block(const wf_four_step_map *map, wf_work_range block, scalar *entries) {
    if (!map->twiddles.starts)
        return;
    scalar twiddles[2 * BLOCK] = {0};
    list_terms(&map->twiddles, block, twiddles);
    multiply_entries(entries, twiddles, block.end - block.begin, 1, 1);
}

/* The part of a copy that meets a block. */
typedef struct {
    int64_t count;
    int64_t position;     /* from the block's start */
    int64_t offset, step; /* in the line, in scalars */
} block_copy;

static block_copy clip_copy(const wf_strided_copy *copy, wf_work_range block, int64_t stride) {
    int64_t first = wf_divide_up(wf_max(0, 2 * block.begin - copy->position), copy->position_step);
    int64_t end = wf_divide_up(wf_max(0, 2 * block.end - copy->position), copy->position_step);
    return (block_copy){wf_min(end, copy->count) - first,
                        copy->position + first * copy->position_step - 2 * block.begin,
                        (copy->element + first * copy->element_step) * stride + copy->part,
                        copy->element_step * stride};
}

static void copy_scalars(const scalar *restrict from, int64_t from_step, scalar *restrict to,
                         int64_t to_step, int64_t count, scalar factor) {
    for (int64_t i = 0; i < count; i++)
        to[i * to_step] = factor * from[i * from_step];
}

static void map_before(const wf_four_step_map *map, wf_strided_line from, void *entries,
                       wf_work_range range) {
    for (wf_work_range block = block_from(range.begin, range); block.begin < range.end;
         block = block_from(block.end, range)) {
        scalar *to = (scalar *)entries + 2 * block.begin;
        memset(to, 0, (size_t)((block.end - block.begin) * COMPLEX_BYTES));
        for (const wf_strided_copy *copy = map->copies; copy < map->copies + map->copy_count;
             copy++) {
            block_copy part = clip_copy(copy, block, from.stride);
            if (part.count > 0)
                copy_scalars((const scalar *)from.first + part.offset, part.step,
                             to + part.position, copy->position_step, part.count,
                             (scalar)copy->factor);
        }
        twiddle_block(map, block, to);
    }
}

static void read_block(wf_entry_matrix from, wf_work_range block, scalar *to) {
    if (from.columns == 1) {
        memcpy(to, from.first + block.begin * COMPLEX_BYTES,
               (size_t)((block.end - block.begin) * COMPLEX_BYTES));
        return;
    }
    int64_t row = block.begin % from.rows, column = block.begin / from.rows;
    for (int64_t k = block.begin; k < block.end; k++, to += 2) {
        memcpy(to, from.first + (row * from.columns + column) * COMPLEX_BYTES, COMPLEX_BYTES);
        if (++row == from.rows) {
            row = 0;
            column++;
        }
    }
}

static void map_after(const wf_four_step_map *map, wf_entry_matrix from, wf_strided_line to,
                      double scale, wf_work_range range) {
    static const scalar zero = 0;
    for (wf_work_range block = block_from(range.begin, range); block.begin < range.end;
         block = block_from(block.end, range)) {
        scalar entries[2 * BLOCK] = {0};
        read_block(from, block, entries);
        twiddle_block(map, block, entries);
        for (const wf_strided_copy *copy = map->copies; copy < map->copies + map->copy_count;
             copy++) {
            block_copy part = clip_copy(copy, block, to.stride);
            bool reads = copy->factor != 0;
            if (part.count > 0)
                copy_scalars(reads ? entries + part.position : &zero, reads * copy->position_step,
                             (scalar *)to.first + part.offset, part.step, part.count,
                             (scalar)(copy->factor * scale));
        }
    }
}

const wf_four_step_kernel four_step_kernel = {multiply_line, scale_line, r2c_step_range, map_before,
                                              map_after};
