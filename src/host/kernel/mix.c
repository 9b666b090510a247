/* Applying the mixes of host/mixes.h to a tile. */
#include "host/kernel/parts.h"

/* Rows are prefetched so many mixes ahead. */
enum { MIXES_AHEAD = 4 };

WF_INLINE void mix_in_place(const wf_mix_list *list, int size, vector *tile, wf_traffic *traffic) {
    const int32_t *places = list->places;
    const scalar *factors = list->factors;
    for (int64_t left = list->count; left > 0; left--, places += 2L * size) {
        vector x[WF_MOST_TERMS];
        WF_UNROLL
        for (int j = 0; j < size; j++)
            x[j] = tile[places[j]];
        WF_UNROLL
        for (int i = 0; i < size; i++, factors += size)
            tile[places[size + i]] = mixed(x, size, factors);
        if (left % MIXES_TOGETHER == 0)
            account(traffic, size * MIXES_TOGETHER / 2);
    }
}

void run_mixes(const wf_mix_end *end, vector *tile, wf_traffic *traffic) {
    mix_in_place(&end->lists[0], 1, tile, traffic);
    mix_in_place(&end->lists[1], 2, tile, traffic);
    mix_in_place(&end->lists[2], 4, tile, traffic);
}

WF_INLINE void mix_from_rows(const wf_lines *lines, int size, tile_source source, vector *tiles,
                             wf_traffic *traffic) {
    const wf_mix_list list = lines->mixes.before.lists[size / 2];
    int64_t tile_count = source.line_count / LANES, tile_vectors = 2 * lines->tile_entries;
    int64_t stride = source.array.element_stride;
    for (int64_t mix = 0; mix < list.count; mix++) {
        const int32_t *rows = &list.scalars[mix * size],
                      *places = &list.places[(2 * mix + 1) * size];
        const int32_t *later = &list.scalars[wf_min(mix + MIXES_AHEAD, list.count - 1) * size];
        const scalar *factors = (const scalar *)list.factors + mix * size * size;
        const char *first = source.array.first;
        vector *tile = tiles;
        for (int64_t t = 0; t < tile_count; t++, first += sizeof(vector), tile += tile_vectors) {
            vector x[WF_MOST_TERMS];
            WF_UNROLL
            for (int j = 0; j < size; j++) {
                x[j] = load(first + rows[j] * stride);
                if (source.prefetches)
                    prefetch(first + later[j] * stride);
            }
            WF_UNROLL
            for (int64_t i = 0; i < size; i++)
                tile[places[i]] = mixed(x, size, factors + i * size);
        }
        account(traffic, wf_divide_up(size * tile_count, 2));
    }
}

void load_through_mixes(const wf_lines *lines, const tile_source *source, entry *tiles,
                        wf_traffic *traffic) {
    mix_from_rows(lines, 1, *source, &tiles->re, traffic);
    mix_from_rows(lines, 2, *source, &tiles->re, traffic);
    mix_from_rows(lines, 4, *source, &tiles->re, traffic);
}

WF_INLINE void mix_into_rows(const wf_lines *lines, int size, const vector *tiles,
                             tile_target target, wf_traffic *traffic) {
    const wf_mix_list list = lines->mixes.after.lists[size / 2];
    int64_t tile_count = target.line_count / LANES, tile_vectors = 2 * lines->tile_entries;
    for (int64_t mix = 0; mix < list.count; mix++) {
        const int32_t *rows = &list.scalars[mix * size], *places = &list.places[2 * mix * size];
        const scalar *factors = (const scalar *)list.factors + mix * size * size;
        int64_t offset = target.to.offset;
        const vector *tile = tiles;
        for (int64_t t = 0; t < tile_count; t++, offset += sizeof(vector), tile += tile_vectors) {
            vector x[WF_MOST_TERMS];
            WF_UNROLL
            for (int j = 0; j < size; j++)
                x[j] = tile[places[j]];
            WF_UNROLL
            for (int64_t i = 0; i < size; i++)
                if (rows[i] != WF_NO_COLUMN)
                    put(target.to.rows[rows[i]] + offset,
                        mixed(x, size, factors + i * size) * splat(target.scale),
                        target.to.streams);
        }
        account(traffic, wf_divide_up(size * tile_count, 2));
    }
}

void store_through_mixes(const wf_lines *lines, const entry *tiles, const tile_target *target,
                         wf_traffic *traffic) {
    mix_into_rows(lines, 1, &tiles->re, *target, traffic);
    mix_into_rows(lines, 2, &tiles->re, *target, traffic);
    mix_into_rows(lines, 4, &tiles->re, *target, traffic);
}

/* Both scalars of a complex element are among the zeros. */
void store_zero_rows(const wf_lines *lines, const tile_target *target) {
    const wf_mix_end *end = &lines->mixes.after;
    int64_t width = lines->to_width;
    for (int64_t i = 0; i < end->zero_count; i += width) {
        char *row = target->to.rows[end->zeros[i] / width] + target->to.offset;
        for (int64_t done = 0; done < target->line_count * width; done += LANES)
            put(row + done * SCALAR_BYTES, splat(0), target->to.streams);
    }
}
