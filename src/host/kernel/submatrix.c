/* Applying the submatrices of host/plan_1d/submatrices.h to a tile. */
#include "host/kernel/parts.h"

/* Rows are prefetched so many submatrices ahead. */
enum { SUBMATRICES_AHEAD = 4 };

WF_INLINE void submatrix_in_place(const wf_submatrix_list *list, int size, vector *tile,
                                  wf_traffic *traffic) {
    const int32_t *places = list->places;
    const scalar *factors = list->factors;
    for (int64_t left = list->count; left > 0; left--, places += 2L * size) {
        vector x[WF_MOST_TERMS];
        WF_UNROLL
        for (int j = 0; j < size; j++)
            x[j] = tile[places[j]];
        WF_UNROLL
        for (int i = 0; i < size; i++, factors += size)
            tile[places[size + i]] = dot_product(x, size, factors);
        if (left % SUBMATRICES_TOGETHER == 0)
            account(traffic, size * SUBMATRICES_TOGETHER / 2);
    }
}

void run_submatrices(const wf_submatrix_end *end, vector *tile, wf_traffic *traffic) {
    submatrix_in_place(&end->lists[0], 1, tile, traffic);
    submatrix_in_place(&end->lists[1], 2, tile, traffic);
    submatrix_in_place(&end->lists[2], 4, tile, traffic);
}

WF_INLINE void submatrix_from_rows(const wf_plan_1d *lines, int size, tile_source source,
                                   vector *tiles, wf_traffic *traffic) {
    const wf_submatrix_list list = lines->submatrices.before.lists[size / 2];
    int64_t tile_count = source.line_count / LANES, tile_vectors = 2 * lines->tile_entries;
    int64_t stride = source.array.element_stride;
    for (int64_t submatrix = 0; submatrix < list.count; submatrix++) {
        const int32_t *rows = &list.scalars[submatrix * size],
                      *places = &list.places[(2 * submatrix + 1) * size];
        const int32_t *later =
            &list.scalars[wf_min(submatrix + SUBMATRICES_AHEAD, list.count - 1) * size];
        const scalar *factors = (const scalar *)list.factors + submatrix * size * size;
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
                tile[places[i]] = dot_product(x, size, factors + i * size);
        }
        account(traffic, wf_divide_up(size * tile_count, 2));
    }
}

void load_through_submatrices(const wf_plan_1d *lines, const tile_source *source,
                              complex_vector *tiles, wf_traffic *traffic) {
    submatrix_from_rows(lines, 1, *source, &tiles->re, traffic);
    submatrix_from_rows(lines, 2, *source, &tiles->re, traffic);
    submatrix_from_rows(lines, 4, *source, &tiles->re, traffic);
}

WF_INLINE void submatrix_into_rows(const wf_plan_1d *lines, int size, const vector *tiles,
                                   tile_target target, wf_traffic *traffic) {
    const wf_submatrix_list list = lines->submatrices.after.lists[size / 2];
    int64_t tile_count = target.line_count / LANES, tile_vectors = 2 * lines->tile_entries;
    for (int64_t submatrix = 0; submatrix < list.count; submatrix++) {
        const int32_t *rows = &list.scalars[submatrix * size],
                      *places = &list.places[2 * submatrix * size];
        const scalar *factors = (const scalar *)list.factors + submatrix * size * size;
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
                        dot_product(x, size, factors + i * size) * splat(target.scale),
                        target.to.is_nontemporal);
        }
        account(traffic, wf_divide_up(size * tile_count, 2));
    }
}

void store_through_submatrices(const wf_plan_1d *lines, const complex_vector *tiles,
                               const tile_target *target, wf_traffic *traffic) {
    submatrix_into_rows(lines, 1, &tiles->re, *target, traffic);
    submatrix_into_rows(lines, 2, &tiles->re, *target, traffic);
    submatrix_into_rows(lines, 4, &tiles->re, *target, traffic);
}

/* Both scalars of a complex element are among the zeros. */
void store_zero_rows(const wf_plan_1d *lines, const tile_target *target) {
    const wf_submatrix_end *end = &lines->submatrices.after;
    int64_t width = lines->to_width;
    for (int64_t i = 0; i < end->zero_count; i += width) {
        char *row = target->to.rows[end->zeros[i] / width] + target->to.offset;
        for (int64_t done = 0; done < target->line_count * width; done += LANES)
            put(row + done * SCALAR_BYTES, splat(0), target->to.is_nontemporal);
    }
}
