/* From a tile to memory, in the three ways of load.c. */
#include "host/kernel/parts.h"

/* Only whole cache lines are streamed. */
WF_INLINE void put_row(char *to, vector value, int64_t count, int64_t streamed) {
    if (streamed >= LANES)
        stream(to, value);
    else if (count >= LANES)
        store(to, value);
    else if (count > 0)
        store_some(to, value, (int)count);
}

/* Of each row's `scalars`, the first `streamed` go past the cache. */
WF_INLINE void put_rows(const wf_lines *lines, const vector *tile, const tile_target *target,
                        int64_t width, int64_t scalars, int64_t streamed, wf_traffic *traffic) {
    const wf_line_target to = target->to;
    const int32_t *output = lines->output;
    int64_t count = lines->to_count;
    vector scale = splat(target->scale);
    for (int64_t first = 0; first < count; first += ROWS_TOGETHER) {
        int64_t end = wf_min(count, first + ROWS_TOGETHER);
        for (int64_t k = first; k < end; k++) {
            char *row = to.rows[k] + to.offset;
            vector low = tile[output[k * width]] * scale, high = low;
            if (width == 2)
                zip(low, tile[output[k * width + 1]] * scale, &low, &high);
            put_row(row, low, scalars, streamed);
            put_row(row + sizeof low, high, scalars - LANES, streamed - LANES);
        }
        account(traffic, (end - first) * width / 2);
    }
}

WF_INLINE void store_rows_of(const wf_lines *lines, const vector *tile, const tile_target *target,
                             int64_t width, wf_traffic *traffic) {
    const wf_line_target *to = &target->to;
    int64_t whole = width * LANES;
    int64_t scalars = width * target->line_count;
    bool is_aligned = (uintptr_t)(to->rows[0] + to->offset) % WF_CACHE_LINE == 0;
    int64_t streamed = to->streams && is_aligned ? scalars - scalars % SCALARS_PER_LINE : 0;
    for (int64_t k = 0; k < lines->to_count && to->streams && streamed < scalars; k++)
        prefetch(to->rows[k] + to->offset + streamed * SCALAR_BYTES);
    if (streamed == whole)
        put_rows(lines, tile, target, width, whole, whole, traffic);
    else if (scalars == whole && streamed == 0)
        put_rows(lines, tile, target, width, whole, 0, traffic);
    else
        put_rows(lines, tile, target, width, scalars, streamed, traffic);
}

static void store_rows(const wf_lines *lines, const vector *tile, const tile_target *target,
                       wf_traffic *traffic) {
    if (lines->to_width == 2)
        store_rows_of(lines, tile, target, 2, traffic);
    else
        store_rows_of(lines, tile, target, 1, traffic);
}

/* Scalars `output` of all lanes, one line to a vector. */
WF_INLINE void gather_block(const vector *tile, const int32_t *output, int scalars, scalar scale,
                            vector rows[LANES]) {
    WF_UNROLL
    for (int i = 0; i < LANES; i++)
        rows[i] = tile[output[i < scalars ? i : 0]];
    if (scale != 1) {
        WF_UNROLL
        for (int i = 0; i < LANES; i++)
            rows[i] *= splat(scale);
    }
    transpose(rows);
}

static void store_ragged(const wf_lines *lines, const vector *tile, const tile_target *target,
                         int64_t begin, int64_t end) {
    const wf_line_array *to = &target->to.array;
    for (; begin < end; begin += LANES) {
        int scalars = (int)wf_min(LANES, end - begin);
        vector rows[LANES];
        gather_block(tile, lines->output + begin, scalars, target->scale, rows);
        for (int line = 0; line < target->line_count; line++)
            store_some(to->first + line * to->line_stride + begin * SCALAR_BYTES, rows[line],
                       scalars);
    }
}

/* A whole cache line of each line at a time, so that a streamed one leaves in one piece. */
WF_INLINE void store_cache_lines(const wf_lines *lines, const vector *tile,
                                 const tile_target *target, int64_t begin, int64_t end,
                                 bool streams, wf_traffic *traffic) {
    enum { VECTORS = WF_CACHE_LINE / sizeof(vector) };
    int64_t line_stride = target->to.array.line_stride;
    for (; begin < end; begin += SCALARS_PER_LINE) {
        vector rows[VECTORS][LANES];
        WF_UNROLL
        for (int64_t i = 0; i < VECTORS; i++)
            gather_block(tile, lines->output + begin + i * LANES, LANES, target->scale, rows[i]);
        char *to = target->to.array.first + begin * SCALAR_BYTES;
        WF_UNROLL
        for (int line = 0; line < LANES; line++, to += line_stride) {
            WF_FORGET(to);
            WF_UNROLL
            for (size_t i = 0; i < VECTORS; i++)
                put(to + i * sizeof(vector), rows[i][line], streams);
        }
        account(traffic, VECTORS * LANES / 2);
    }
}

static void store_contiguous(const wf_lines *lines, const vector *tile, const tile_target *target,
                             wf_traffic *traffic) {
    int64_t scalars = lines->to_count * lines->to_width;
    int64_t to_boundary =
        (int64_t)(-(uintptr_t)target->to.array.first % WF_CACHE_LINE) / SCALAR_BYTES;
    int64_t begin = target->to.streams ? wf_min(scalars, to_boundary) : 0;
    int64_t end =
        target->line_count < LANES ? begin : scalars - (scalars - begin) % SCALARS_PER_LINE;
    for (int line = 0; line < target->line_count && target->to.streams && end - begin < scalars;
         line++) {
        const char *first = target->to.array.first + line * target->to.array.line_stride;
        if (begin > 0)
            prefetch(first);
        if (end < scalars)
            prefetch(first + end * SCALAR_BYTES);
    }
    if (target->to.streams)
        store_cache_lines(lines, tile, target, begin, end, true, traffic);
    else
        store_cache_lines(lines, tile, target, begin, end, false, traffic);
    store_ragged(lines, tile, target, 0, begin);
    store_ragged(lines, tile, target, end, scalars);
}

static void store_scattered(const wf_lines *lines, const vector *tile, const tile_target *target) {
    const wf_line_array *to = &target->to.array;
    int width = lines->to_width;
    for (int64_t k = 0; k < lines->to_count; k++)
        for (int line = 0; line < target->line_count; line++) {
            scalar *element =
                (scalar *)(to->first + k * to->element_stride + line * to->line_stride);
            for (int part = 0; part < width; part++)
                element[part] = tile[lines->output[k * width + part]][line] * target->scale;
        }
}

void store_tile(const wf_lines *lines, const entry *tile, const tile_target *target,
                wf_traffic *traffic) {
    if (target->to.rows)
        store_rows(lines, &tile->re, target, traffic);
    else if (target->to.array.element_stride == (int64_t)lines->to_width * SCALAR_BYTES)
        store_contiguous(lines, &tile->re, target, traffic);
    else
        store_scattered(lines, &tile->re, target);
}
