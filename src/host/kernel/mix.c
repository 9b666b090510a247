/* Applying the mixes of host/mixes.h to a tile, and line maps to one long line. */
#include "host/kernel/parts.h"

WF_INLINE void run_class(const wf_mix_list *list, int size, vector *tile, wf_traffic *traffic) {
    const int32_t *places = list->places;
    const scalar *factors = list->factors;
    for (int64_t left = list->count; left > 0; left--, places += 2L * size) {
        vector x[WF_MOST_TERMS];
        WF_UNROLL
        for (int j = 0; j < size; j++)
            x[j] = tile[places[j]];
        WF_UNROLL
        for (int i = 0; i < size; i++, factors += size) {
            vector sum = x[0] * splat(factors[0]);
            WF_UNROLL
            for (int j = 1; j < size; j++)
                sum = multiply_add(x[j], splat(factors[j]), sum);
            tile[places[size + i]] = sum;
        }
        account(traffic, size / 2);
    }
}

void run_mixes(const wf_mix_list lists[WF_MIX_CLASSES], vector *tile, wf_traffic *traffic) {
    run_class(&lists[0], 1, tile, traffic);
    run_class(&lists[1], 2, tile, traffic);
    run_class(&lists[2], 4, tile, traffic);
}

void map_line(const wf_line_map *map, const void *from, int from_step, void *to, int to_step) {
    const int32_t *column = map->column;
    const double *factor = map->factor;
    for (int64_t row = 0; row < map->rows; row++, column += map->terms, factor += map->terms) {
        double sum = 0;
        for (int t = 0; t < map->terms && column[t] != WF_NO_COLUMN; t++)
            sum += factor[t] * ((const scalar *)from)[(int64_t)column[t] * from_step];
        ((scalar *)to)[row * to_step] = (scalar)sum;
    }
}
