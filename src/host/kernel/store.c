/* From a tile to memory, in the three ways of load.c. */
#include "host/kernel/parts.h"

/* Only whole cache lines are stored non-temporally. */
WF_INLINE void put_row(char *to, vector value, int64_t count, int64_t nontemporal) {
    if (nontemporal >= LANES)
        store_nontemporal(to, value);
    else if (count >= LANES)
        store(to, value);
    else if (count > 0)
        store_some(to, value, (int)count);
}

/* Of each row's `scalars`, the first `nontemporal` go past the cache. */
WF_INLINE void put_rows(const wf_plan_1d *lines, const vector *tile, const tile_target *target,
                        int64_t width, int64_t scalars, int64_t nontemporal, wf_traffic *traffic) {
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
            put_row(row, low, scalars, nontemporal);
            put_row(row + sizeof low, high, scalars - LANES, nontemporal - LANES);
        }
        account(traffic, (end - first) * width / 2);
    }
}

WF_INLINE void store_rows_of(const wf_plan_1d *lines, const vector *tile, const tile_target *target,
                             int64_t width, wf_traffic *traffic) {
    const wf_line_target *to = &target->to;
    int64_t whole = width * LANES;
    int64_t scalars = width * target->line_count;
    bool is_aligned = (uintptr_t)(to->rows[0] + to->offset) % WF_CACHE_LINE == 0;
    int64_t nontemporal =
        to->is_nontemporal && is_aligned ? scalars - scalars % SCALARS_PER_LINE : 0;
    for (int64_t k = 0; k < lines->to_count && to->is_nontemporal && nontemporal < scalars; k++)
        prefetch(to->rows[k] + to->offset + nontemporal * SCALAR_BYTES);
    if (nontemporal == whole)
        put_rows(lines, tile, target, width, whole, whole, traffic);
    else if (scalars == whole && nontemporal == 0)
        put_rows(lines, tile, target, width, whole, 0, traffic);
    else
        put_rows(lines, tile, target, width, scalars, nontemporal, traffic);
}

static void store_rows(const wf_plan_1d *lines, const vector *tile, const tile_target *target,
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

static void store_contiguous(const wf_plan_1d *lines, const vector *tile, const tile_target *target,
                             wf_traffic *traffic) {
    const wf_line_array *to = &target->to.array;
    int64_t scalars = lines->to_count * lines->to_width, line_stride = to->line_stride;
    int64_t done = 0;
    vector rows[LANES];
    for (; target->line_count == LANES && done + LANES <= scalars; done += LANES) {
        gather_block(tile, lines->output + done, LANES, target->scale, rows);
        char *place = to->first + done * SCALAR_BYTES;
        WF_UNROLL
        for (int line = 0; line < LANES; line++, place += line_stride) {
            WF_FORGET(place);
            store(place, rows[line]);
        }
        account(traffic, LANES / 2);
    }
    for (; done < scalars; done += LANES) {
        int count = (int)wf_min(LANES, scalars - done);
        gather_block(tile, lines->output + done, count, target->scale, rows);
        char *place = to->first + done * SCALAR_BYTES;
        WF_UNROLL
        for (int line = 0; line < LANES; line++, place += line_stride)
            if (line < target->line_count)
                store_some(place, rows[line], count);
        account(traffic, LANES / 2);
    }
}

static void store_scattered(const wf_plan_1d *lines, const vector *tile,
                            const tile_target *target) {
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

void store_tile(const wf_plan_1d *lines, const complex_vector *tile, const tile_target *target,
                wf_traffic *traffic) {
    if (target->to.rows)
        store_rows(lines, &tile->re, target, traffic);
    else if (target->to.array.element_stride == (int64_t)lines->to_width * SCALAR_BYTES)
        store_contiguous(lines, &tile->re, target, traffic);
    else
        store_scattered(lines, &tile->re, target);
}
