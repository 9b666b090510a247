/* Interleaving fields and separating them, by transposing squares of 16 bytes a side. Every
 * processor has such vectors. */
#include "host/sweep/interleaving.h"

#include "core/sizes.h"

#include <stdbool.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { SIDE_BYTES = 16, MOST_SIDE = 4 };
enum { NEIGHBOURS_TOGETHER = 128, DISTANT_POINTS_TOGETHER = 8 };

typedef uint32_t words __attribute__((vector_size(SIDE_BYTES)));
typedef uint64_t halves __attribute__((vector_size(SIDE_BYTES)));

INLINE void zip_words(words *a, words *b) {
    words x = *a, y = *b;
    *a = (words){x[0], y[0], x[1], y[1]};
    *b = (words){x[2], y[2], x[3], y[3]};
}

INLINE void zip_halves(words a, words b, words *low, words *high) {
    halves x = (halves)a, y = (halves)b;
    *low = (words)(halves){x[0], y[0]};
    *high = (words)(halves){x[1], y[1]};
}

/* Loads the first `loads` rows of a square, and stores the first `stores` of its transpose. */
INLINE void turn_square(const char *from, int64_t from_pitch, int64_t loads, char *to,
                        int64_t to_pitch, int64_t stores, int64_t bytes) {
    words in[MOST_SIDE] = {0}, out[MOST_SIDE];
    for (int i = 0; i < loads; i++)
        memcpy(&in[i], from + i * from_pitch, SIDE_BYTES);
    if (bytes == 4) {
        zip_words(&in[0], &in[1]);
        zip_words(&in[2], &in[3]);
        zip_halves(in[0], in[2], &out[0], &out[1]);
        zip_halves(in[1], in[3], &out[2], &out[3]);
    } else if (bytes == 8) {
        zip_halves(in[0], in[1], &out[0], &out[1]);
    } else {
        out[0] = in[0];
    }
    for (int i = 0; i < stores; i++)
        memcpy(to + i * to_pitch, &out[i], SIDE_BYTES);
}

/* A band of `wide` fields, over whole squares. */
INLINE void copy_band(char *row, int64_t step, char *lines, int64_t pitch, int64_t squares,
                      int64_t wide, int64_t bytes, bool separates) {
    int64_t side = SIDE_BYTES / bytes;
#pragma GCC unroll 2
    for (int64_t i = 0; i < squares; i++, row += side * step, lines += SIDE_BYTES)
        if (separates)
            turn_square(row, step, side, lines, pitch, wide, bytes);
        else
            turn_square(lines, pitch, wide, row, step, side, bytes);
}

/* The last band overlaps the one before. A band that is narrower than a square reaches into the
 * next point, and so needs one right behind it. */
INLINE void copy_row(const wf_interleaved_rows *all, char *row, char *lines, int64_t points,
                     int64_t wide, int64_t bytes, bool separates) {
    int64_t side = SIDE_BYTES / bytes, step = all->point_pitch, pitch = all->line_pitch;
    int64_t squares = wide == side ? points / side : step == wide * bytes ? (points - 1) / side : 0;
    for (int64_t next = 0; next < all->fields; next += wide) {
        int64_t field = wf_min(next, all->fields - wide);
        char *band = row + field * bytes, *own = lines + field * pitch;
        copy_band(band, step, own, pitch, squares, wide, bytes, separates);
        for (int64_t point = squares * side; point < points; point++)
            for (int64_t i = 0; i < wide; i++) {
                char *in_row = band + point * step + i * bytes,
                     *in_line = own + i * pitch + point * bytes;
                memcpy(separates ? in_line : in_row, separates ? in_row : in_line, (size_t)bytes);
            }
    }
}

/* All bands of a few points go before the next points, which keeps those in the cache. Points that
 * lie apart may share its sets. */
INLINE void copy_rows(wf_interleaved_rows all, int64_t wide, int64_t bytes, bool separates) {
    int64_t most =
        all.point_pitch == all.fields * bytes ? NEIGHBOURS_TOGETHER : DISTANT_POINTS_TOGETHER;
    for (int64_t i = 0; i < all.rows; i++)
        for (int64_t point = 0; point < all.points; point += most)
            copy_row(&all, all.first_row + i * all.row_pitch + point * all.point_pitch,
                     all.first_line + i * all.fields * all.line_pitch + point * bytes,
                     wf_min(most, all.points - point), wide, bytes, separates);
}

INLINE void copy(wf_interleaved_rows rows, bool separates) {
    if (rows.row_pitch == rows.fields * rows.element_bytes) { /* they lie side by side */
        rows.fields *= rows.rows;
        rows.rows = 1;
    }
    if (rows.element_bytes == 16)
        copy_rows(rows, 1, 16, separates);
    else if (rows.element_bytes == 8)
        copy_rows(rows, 2, 8, separates);
    else if (rows.fields == 2)
        copy_rows(rows, 2, 4, separates);
    else if (rows.fields == 3)
        copy_rows(rows, 3, 4, separates);
    else
        copy_rows(rows, 4, 4, separates);
}

void wf_separate_fields(const wf_interleaved_rows *rows) {
    copy(*rows, true);
}

void wf_interleave_fields(const wf_interleaved_rows *rows) {
    copy(*rows, false);
}
