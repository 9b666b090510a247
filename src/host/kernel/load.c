/* From memory into tiles. Lines that lie side by side move as rows, lines that are contiguous
 * move through a transposition in registers, and any others scalar by scalar. */
#include "host/kernel/parts.h"

enum { ROWS_AHEAD = 16 };

/* Pairs of reals count as complex numbers, except in a line of odd length. */
static int64_t vectors_per_scalar(const wf_lines *lines) {
    return lines->from_width == 1 && !lines->real_twiddles ? 2 : 1;
}

WF_INLINE entry load_some_entry(const char *from, int count) {
    entry value;
    vector high = 2 * count > LANES ? load_some(from + sizeof high, 2 * count - LANES) : splat(0);
    unzip(load_some(from, (int)wf_min(LANES, 2L * count)), high, &value.re, &value.im);
    return value;
}

static void load_rows(const wf_lines *lines, const tile_source *source, entry *tiles,
                      wf_traffic *traffic) {
    int64_t spread = vectors_per_scalar(lines);
    int64_t stride = source->array.element_stride;
    int64_t tile_bytes = (int64_t)sizeof(vector) * lines->from_width;
    for (int64_t k = 0; k < lines->from_count; k++) {
        const char *from = source->array.first + k * stride;
        entry *tile = tiles;
        for (int64_t left = source->line_count; left > 0; left -= LANES) {
            for (int64_t i = 0; source->prefetches && i < tile_bytes; i += WF_CACHE_LINE)
                prefetch(from + ROWS_AHEAD * stride + i);
            if (lines->from_width == 2)
                tile[k] = left >= LANES ? load_entry(from) : load_some_entry(from, (int)left);
            else
                ((vector *)tile)[k * spread] =
                    left >= LANES ? load(from) : load_some(from, (int)left);
            from += tile_bytes;
            tile += lines->tile_entries;
            account(traffic, 1);
        }
    }
}

WF_INLINE void load_block(const char *from, int64_t line_stride, int line_count, int scalars,
                          vector *to, int64_t spread) {
    vector rows[LANES];
    WF_UNROLL
    for (int line = 0; line < LANES; line++) {
        rows[line] = scalars == LANES ? load(from) : load_some(from, scalars);
        from += line + 1 < line_count ? line_stride : 0;
    }
    transpose(rows);
    WF_UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < scalars)
            to[i * spread] = rows[i];
}

static void load_contiguous(const wf_lines *lines, const wf_line_array *from, int line_count,
                            vector *tile, wf_traffic *traffic) {
    int64_t spread = vectors_per_scalar(lines);
    int64_t scalars = lines->from_count * lines->from_width;
    int64_t done = 0;
    if (line_count == LANES && spread == 1)
        for (; done + LANES <= scalars; done += LANES) {
            load_block(from->first + done * SCALAR_BYTES, from->line_stride, LANES, LANES,
                       tile + done, 1);
            account(traffic, LANES / 2);
        }
    for (; done < scalars; done += LANES) {
        load_block(from->first + done * SCALAR_BYTES, from->line_stride, line_count,
                   (int)wf_min(LANES, scalars - done), tile + done * spread, spread);
        account(traffic, LANES / 2);
    }
}

static void load_scattered(const wf_lines *lines, const wf_line_array *from, int line_count,
                           vector *tile) {
    int64_t spread = vectors_per_scalar(lines);
    int width = lines->from_width;
    for (int64_t k = 0; k < lines->from_count; k++)
        for (int line = 0; line < LANES; line++) {
            const scalar *element =
                (const scalar *)(from->first + k * from->element_stride +
                                 wf_min(line, line_count - 1) * from->line_stride);
            for (int part = 0; part < width; part++)
                ((scalar *)&tile[(k * width + part) * spread])[line] = element[part];
        }
}

void load_tiles(const wf_lines *lines, const tile_source *source, entry *tiles,
                wf_traffic *traffic) {
    int64_t element_bytes = (int64_t)lines->from_width * SCALAR_BYTES;
    wf_line_array from = source->array;
    if (from.line_stride == element_bytes) {
        load_rows(lines, source, tiles, traffic);
        return;
    }
    for (int64_t left = source->line_count; left > 0; left -= LANES) {
        if (from.element_stride == element_bytes)
            load_contiguous(lines, &from, (int)wf_min(LANES, left), &tiles->re, traffic);
        else
            load_scattered(lines, &from, (int)wf_min(LANES, left), &tiles->re);
        from.first += LANES * from.line_stride;
        tiles += lines->tile_entries;
    }
}
