/* Between memory and a row batch. Lines that lie side by side move as rows, contiguous lines move
 * through transpositions in registers, and any others scalar by scalar. */
#include "host/kernel/fourier/batch.h"
#include "host/kernel/fourier/transposing.h"

/* One strip of the batch, at either end. */
typedef struct {
    fourier_batch batch; /* whose rows begin with the strip */
    wf_line_array array;
    char *const *rows; /* of a target, if it has them */
    int64_t offset;
    const int32_t *row_of;
    int64_t count;
    int width;
    bool is_odd; /* each real is a point of its own; otherwise each two scalars are one */
} strip;

WF_INLINE char *array_row(const strip *self, int64_t k) {
    return self->rows ? self->rows[k] + self->offset : wf_row_at(&self->array, k);
}

WF_INLINE vector *point_row(const strip *self, int64_t point) {
    return batch_row(&self->batch, self->row_of[point]);
}

WF_INLINE vector load_up_to(const char *from, int64_t scalars) {
    return scalars >= LANES ? load(from) : load_some(from, (int)scalars);
}

WF_INLINE void store_up_to(char *to, vector value, int64_t scalars, bool is_nontemporal) {
    if (scalars >= LANES)
        put(to, value, is_nontemporal && !IS_NARROW && (uintptr_t)to % VECTOR_BYTES == 0);
    else
        store_some(to, value, (int)scalars);
}

/* ---- Lines that lie side by side ---- */

typedef enum { COMPLEX_ROWS, PAIRED_ROWS, ODD_ROWS } row_form;

/* The vector at `offset` in a row, and in the `other` one of a pair. It has so many scalars. */
WF_INLINE void load_column(const char *row, const char *other, int64_t offset, int64_t scalars,
                           row_form form, vector *numbers) {
    vector low = load_up_to(row + offset, scalars), high = splat(0);
    if (form == PAIRED_ROWS)
        high = load_up_to(other + offset, scalars);
    if (form != COMPLEX_ROWS)
        zip(low, high, &low, &high);
    numbers[0] = low;
    if (form != COMPLEX_ROWS && scalars > HALF)
        numbers[1] = high;
}

WF_INLINE void store_column(char *row, char *other, int64_t offset, int64_t scalars, row_form form,
                            bool is_nontemporal, const vector *numbers) {
    vector low = numbers[0], high = low;
    if (form != COMPLEX_ROWS)
        unzip(low, numbers[scalars > HALF], &low, &high);
    store_up_to(row + offset, low, scalars, is_nontemporal);
    if (form == PAIRED_ROWS)
        store_up_to(other + offset, high, scalars, is_nontemporal);
}

/* One row of the batch. It prefetches row `later`, unless that is its own. */
WF_INLINE void move_row(const strip *self, int64_t k, int64_t later, row_form form, bool stores) {
    int64_t step = form == PAIRED_ROWS ? 2 : 1, vectors = form == COMPLEX_ROWS ? 1 : 2;
    int64_t left = self->batch.line_count * self->width, offset = 0;
    char *row = array_row(self, k), *other = array_row(self, k + step - 1);
    const char *ahead = array_row(self, later), *other_ahead = array_row(self, later + step - 1);
    vector *numbers = point_row(self, form == PAIRED_ROWS ? k >> 1 : k);
    bool is_nontemporal = stores && self->batch.panel->to.is_nontemporal;
    if (form == COMPLEX_ROWS && is_nontemporal) {
        store_row_nontemporal(row, (const char *)numbers, left * SCALAR_BYTES);
        return;
    }
    for (; left > 0; left -= LANES, offset += VECTOR_BYTES, numbers += vectors) {
        if (later > k)
            prefetch(ahead + offset);
        if (later > k && form == PAIRED_ROWS)
            prefetch(other_ahead + offset);
        if (stores)
            store_column(row, other, offset, left, form, is_nontemporal, numbers);
        else
            load_column(row, other, offset, left, form, numbers);
    }
    if (later > k) {
        prefetch(ahead + offset + left * SCALAR_BYTES - 1);
        prefetch(other_ahead + offset + left * SCALAR_BYTES - 1);
    }
}

WF_INLINE void move_rows_of(const strip *shared, row_form form, bool stores) {
    const strip own = *shared, *self = &own;
    const wf_strategy *strategy = &self->batch.panel->fourier->strategy;
    bool prefetches = (stores ? strategy->target : strategy->source) == WF_PREFETCHES_ROWS;
    int64_t step = form == PAIRED_ROWS ? 2 : 1, ahead = prefetches ? WF_ROWS_AHEAD / 2 : 0;
    for (int64_t k = 0; k < self->count; k += step) {
        move_row(self, k, wf_min(k + ahead, self->count - step), form, stores);
        account_rows(&self->batch, self->batch.vectors);
    }
}

WF_INLINE void move_rows(const strip *self, bool stores) {
    if (self->width == 2)
        move_rows_of(self, COMPLEX_ROWS, stores);
    else if (self->is_odd)
        move_rows_of(self, ODD_ROWS, stores);
    else
        move_rows_of(self, PAIRED_ROWS, stores);
}

/* ---- Contiguous lines ---- */

/* One vector of contiguous lines, and its place in the rows. */
typedef struct {
    line_group group;
    char *column;
    int64_t pitch;
    const int32_t *row_of;
} tile;

WF_INLINE vector *entry(const tile *at, int64_t point) {
    return (vector *)(at->column + at->row_of[point] * at->pitch);
}

/* The run that begins with a point. */
WF_INLINE void move_run(const tile *at, int64_t point, int some, bool is_odd, bool stores) {
    int64_t last = some ? (some - 1) / (is_odd ? 1 : 2) : RUN;
    vector x[QUARTER];
    if (!stores)
        load_run(&at->group, is_odd ? point : 2 * point, some, x);
    WF_UNROLL
    for (int64_t i = 0; i < QUARTER; i++) {
        int64_t re = is_odd ? 2 * i : i;
        if (stores) {
            x[i] = *entry(at, point + wf_min(re, last));
            if (is_odd)
                x[i] = pair_real_parts(x[i], *entry(at, point + wf_min(re + 1, last)));
            continue;
        }
        if (re <= last)
            *entry(at, point + re) = is_odd ? pair_real_parts(x[i], splat(0)) : x[i];
        if (is_odd && re < last)
            *entry(at, point + re + 1) = pair_imaginary_parts(x[i], splat(0));
    }
    if (stores)
        store_run(&at->group, is_odd ? point : 2 * point, some, x);
}

/* The last run ends with the line, and may overlap the one before. */
WF_INLINE void move_runs(const strip *self, const tile *at, bool is_odd, bool stores) {
    int64_t points = self->count * self->width / (is_odd ? 1 : 2), run = is_odd ? RUN : QUARTER;
    int64_t done = 0;
    for (; done + 2 * run <= points; done += 2 * run) {
        move_run(at, done, 0, is_odd, stores);
        move_run(at, done + run, 0, is_odd, stores);
        account_rows(&self->batch, 2 * run);
    }
    for (; done < points; done += run)
        move_run(at, wf_min(done, points - run), 0, is_odd, stores);
}

/* The r2c step, on a run of frequencies from k on and their opposites. */
WF_INLINE void move_opposite_runs(const tile *at, const scalar *twiddles, int64_t points, int64_t k,
                                  bool stores) {
    int64_t opposite = points - k - QUARTER + 1;
    vector low[QUARTER], high[QUARTER];
    if (!stores) {
        load_run(&at->group, 2 * k, 0, low);
        load_run(&at->group, 2 * opposite, 0, high);
    }
    WF_UNROLL
    for (int64_t i = 0; i < QUARTER; i++) {
        vector *a = &low[i], *b = &high[QUARTER - 1 - i];
        if (stores) {
            *a = *entry(at, k + i);
            *b = *entry(at, points - k - i);
        }
        if (i > 0 || k > 0)
            r2c_numbers(a, b, splat(twiddles[2 * (k + i)]), splat(twiddles[2 * (k + i) + 1]),
                        stores ? (scalar)0.5 : 1);
        else if (stores)
            unfold_ends(a, b);
        else
            *a = fold_ends(*a, *b);
        if (!stores) {
            *entry(at, k + i) = *a;
            *entry(at, points - k - i) = *b;
        }
    }
    if (stores) {
        store_run(&at->group, 2 * k, 0, low);
        store_run(&at->group, 2 * opposite, 0, high);
    }
}

/* The frequency that is its own opposite is stored first, as a run whose others are overwritten. */
WF_INLINE void move_half_spectrum(const strip *self, const tile *at, bool stores) {
    const scalar *twiddles = self->batch.plan->real_twiddles;
    int64_t points = self->count - 1, pairs = (points + 1) / 2;
    if (points % 2 == 0) {
        vector x[QUARTER];
        if (!stores)
            load_run(&at->group, points, 0, x);
        vector middle = stores ? *entry(at, pairs) : x[0], same = middle;
        r2c_numbers(&middle, &same, splat(twiddles[points]), splat(twiddles[points + 1]),
                    stores ? (scalar)0.5 : 1);
        for (int i = 0; i < QUARTER; i++)
            x[i] = middle;
        if (stores)
            store_run(&at->group, points, 0, x);
        else
            *entry(at, pairs) = middle;
    }
    for (int64_t k = 0; k < pairs; k += QUARTER) {
        move_opposite_runs(at, twiddles, points, wf_min(k, pairs - QUARTER), stores);
        account_rows(&self->batch, 4L * QUARTER);
    }
}

typedef enum { SHORT_LINES, ODD_LINES, PLAIN_LINES, HALF_SPECTRA } line_form;

WF_INLINE void move_tiles(const strip *shared, line_form form, bool stores) {
    const strip own = *shared, *self = &own;
    contiguous_lines lines = {self->array.first, self->array.line_stride};
    tile at = {{0}, self->batch.rows, self->batch.pitch, self->row_of};
    for (int64_t done = 0; done < self->batch.line_count; done += HALF) {
        find_group(&lines, done, self->batch.line_count, &at.group);
        if (form == SHORT_LINES)
            move_run(&at, 0, (int)self->count * self->width, self->is_odd, stores);
        else if (form == HALF_SPECTRA)
            move_half_spectrum(self, &at, stores);
        else
            move_runs(self, &at, form == ODD_LINES, stores);
        at.column += VECTOR_BYTES;
    }
}

WF_INLINE void move_contiguous(const strip *self, bool stores) {
    if (self->batch.fuses_r2c && self->width == 2)
        move_tiles(self, HALF_SPECTRA, stores);
    else if (self->count * self->width < RUN)
        move_tiles(self, SHORT_LINES, stores);
    else if (self->is_odd)
        move_tiles(self, ODD_LINES, stores);
    else
        move_tiles(self, PLAIN_LINES, stores);
}

/* ---- Any lines ---- */

WF_INLINE void move_scattered_of(const strip *shared, bool stores, int width) {
    const strip own = *shared, *self = &own;
    bool is_paired = width == 1 && !self->is_odd;
    for (int64_t k = 0; k < self->count; k++) {
        char *element = array_row(self, k);
        vector *row = point_row(self, is_paired ? k / 2 : k);
        bool begins_row = !stores && !(is_paired && k % 2);
        for (int64_t i = self->is_odd ? 0 : self->batch.vectors - 1;
             begins_row && i < self->batch.vectors; i++)
            row[i] = splat(0);
        scalar *number = (scalar *)row + (is_paired ? k % 2 : 0);
        for (int64_t line = 0; line < self->batch.line_count;
             line++, number += 2, element += self->array.line_stride)
            memcpy(stores ? (void *)element : number, stores ? (void *)number : element,
                   (size_t)width * sizeof(scalar));
    }
}

WF_INLINE void move_scattered(const strip *self, bool stores) {
    if (self->width == 2)
        move_scattered_of(self, stores, 2);
    else
        move_scattered_of(self, stores, 1);
}

void load_batch(const fourier_batch *batch) {
    const wf_panel *panel = batch->panel;
    const wf_plan_1d *lines = panel->lines;
    strip self = {*batch,
                  panel->from,
                  .row_of = batch->plan->row_of_point,
                  lines->from_count,
                  lines->from_width,
                  lines->from_width == 1 && wf_is_odd_real(lines)};
    int64_t element_bytes = (int64_t)self.width * SCALAR_BYTES;
    self.array.first += batch->from;
    for (int64_t left = batch->strips; left > 0; left--) {
        if (self.array.line_stride == element_bytes)
            move_rows(&self, false);
        else if (self.array.element_stride == element_bytes && !self.array.row_offsets)
            move_contiguous(&self, false);
        else
            move_scattered(&self, false);
        self.array.first += panel->from_strip_stride;
        self.batch.rows += batch->vectors * VECTOR_BYTES;
    }
}

void store_batch(const fourier_batch *batch) {
    const wf_panel *panel = batch->panel;
    const wf_plan_1d *lines = panel->lines;
    strip self = {*batch,
                  panel->to.array,
                  panel->to.rows,
                  panel->to.offset + batch->to,
                  batch->plan->row_of_frequency,
                  lines->to_count,
                  lines->to_width,
                  lines->to_width == 1 && wf_is_odd_real(lines)};
    int64_t element_bytes = (int64_t)self.width * SCALAR_BYTES;
    for (int64_t i = 0; i < batch->strips; i++) {
        if (!self.rows)
            self.array.first = panel->to.array.first + batch->to + i * panel->to_strip_stride;
        if (self.rows || self.array.line_stride == element_bytes)
            move_rows(&self, true);
        else if (self.array.element_stride == element_bytes)
            move_contiguous(&self, true);
        else
            move_scattered(&self, true);
        self.offset += panel->to_strip_stride;
        self.batch.rows += batch->vectors * VECTOR_BYTES;
    }
}
