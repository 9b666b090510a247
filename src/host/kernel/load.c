/* From memory into tiles. Lines that lie side by side move as rows, lines that are contiguous
 * move through a transposition in registers, and any others scalar by scalar. */
#include "host/kernel/parts.h"

WF_INLINE vector *place_of(vector *tile, const int32_t *input, int64_t scalar_index) {
    return &tile[input ? input[scalar_index] : scalar_index];
}

WF_INLINE void load_element(const char *from, int width, int line_count, vector *tile,
                            const int32_t *input, int64_t k) {
    if (width == 2) {
        complex_vector value =
            line_count == LANES ? load_complex(from) : load_some_complex(from, line_count);
        *place_of(tile, input, 2 * k) = value.re;
        *place_of(tile, input, 2 * k + 1) = value.im;
    } else {
        *place_of(tile, input, k) = line_count == LANES ? load(from) : load_some(from, line_count);
    }
}

/* A few rows at a time for each tile, so that both the source and the tiles are met in runs. */
WF_INLINE void load_rows_of(const wf_plan_1d *lines, tile_source source, int width, vector *tiles,
                            wf_traffic *traffic) {
    const int32_t *input = lines->input;
    int64_t count = lines->from_count;
    int64_t tile_bytes = (int64_t)sizeof(vector) * width;
    int64_t tile_vectors = 2 * lines->tile_entries;
    for (int64_t first = 0; first < count; first += ROWS_TOGETHER) {
        int64_t end = wf_min(count, first + ROWS_TOGETHER);
        int64_t column = 0;
        vector *tile = tiles;
        for (int64_t left = source.line_count; left > 0; left -= LANES) {
            for (int64_t k = first; k < end; k++) {
                const char *from = wf_row_at(&source.array, k) + column;
                for (int64_t i = 0; source.prefetches && i < tile_bytes; i += WF_CACHE_LINE)
                    prefetch(wf_row_at(&source.array, k + WF_ROWS_AHEAD) + column + i);
                if (left >= LANES)
                    load_element(from, width, LANES, tile, input, k);
                else
                    load_element(from, width, (int)left, tile, input, k);
            }
            column += tile_bytes;
            tile += tile_vectors;
            account(traffic, (end - first) * width / 2);
        }
    }
}

static void load_rows(const wf_plan_1d *lines, const tile_source *source, complex_vector *tiles,
                      wf_traffic *traffic) {
    tile_source strided = *source; /* for which the compiler sees that there is no table */
    strided.array.row_offsets = NULL;
    if (source->array.row_offsets)
        load_rows_of(lines, *source, lines->from_width, &tiles->re, traffic);
    else if (lines->from_width == 2)
        load_rows_of(lines, strided, 2, &tiles->re, traffic);
    else
        load_rows_of(lines, strided, 1, &tiles->re, traffic);
}

/* The scalars from `first` on. */
WF_INLINE void load_block(const wf_line_array *lines, int line_count, int64_t first, int scalars,
                          vector *tile, const int32_t *input) {
    const char *from = lines->first + first * SCALAR_BYTES;
    vector rows[LANES];
    WF_UNROLL
    for (int line = 0; line < LANES; line++) {
        rows[line] = scalars == LANES ? load(from) : load_some(from, scalars);
        from += line + 1 < line_count ? lines->line_stride : 0;
    }
    transpose(rows);
    WF_UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < scalars)
            *place_of(tile, input, first + i) = rows[i];
}

/* Returns the scalars that it has loaded. */
WF_INLINE int64_t load_whole_blocks(wf_line_array from, int64_t scalars, vector *tile,
                                    const int32_t *input, wf_traffic *traffic) {
    int64_t done = 0;
    for (; done + LANES <= scalars; done += LANES) {
        load_block(&from, LANES, done, LANES, tile, input);
        account(traffic, LANES / 2);
    }
    return done;
}

static void load_contiguous(const wf_plan_1d *lines, const wf_line_array *from, int line_count,
                            vector *tile, wf_traffic *traffic) {
    const int32_t *input = lines->input;
    int64_t scalars = lines->from_count * lines->from_width;
    int64_t done = 0;
    if (line_count == LANES)
        done = input ? load_whole_blocks(*from, scalars, tile, input, traffic)
                     : load_whole_blocks(*from, scalars, tile, NULL, traffic);
    for (; done < scalars; done += LANES) {
        load_block(from, line_count, done, (int)wf_min(LANES, scalars - done), tile, input);
        account(traffic, LANES / 2);
    }
}

static void load_scattered(const wf_plan_1d *lines, const wf_line_array *from, int line_count,
                           vector *tile) {
    int width = lines->from_width;
    for (int64_t k = 0; k < lines->from_count; k++)
        for (int line = 0; line < LANES; line++) {
            const scalar *element =
                (const scalar *)(wf_row_at(from, k) +
                                 wf_min(line, line_count - 1) * from->line_stride);
            for (int part = 0; part < width; part++)
                ((scalar *)place_of(tile, lines->input, k * width + part))[line] = element[part];
        }
}

void load_tiles(const wf_plan_1d *lines, const tile_source *source, complex_vector *tiles,
                wf_traffic *traffic) {
    int64_t element_bytes = (int64_t)lines->from_width * SCALAR_BYTES;
    wf_line_array from = source->array;
    if (from.line_stride == element_bytes) {
        load_rows(lines, source, tiles, traffic);
        return;
    }
    for (int64_t left = source->line_count; left > 0; left -= LANES) {
        if (from.element_stride == element_bytes && !from.row_offsets)
            load_contiguous(lines, &from, (int)wf_min(LANES, left), &tiles->re, traffic);
        else
            load_scattered(lines, &from, (int)wf_min(LANES, left), &tiles->re);
        from.first += LANES * from.line_stride;
        tiles += lines->tile_entries;
    }
}
