/* Transforming a panel as a row batch: its stages, and its two ends if the rows are complex. */
#include "host/kernel/row_batch.h"

#include <string.h>

static butterfly_row begin_stage(const row_batch *self, const wf_butterflies *stage) {
    const wf_panel *panel = self->panel;
    butterfly_row row; /* clearing its `rows` would take as long as a short row */
    row.leg_stride = stage->span * self->pitch;
    row.bytes = panel->line_count * wf_row_batch_line_bytes(panel->lines);
    row.prefetches = panel->loads_whole_rows;
    row.twiddles = stage->twiddles;
    row.roots = stage->roots;
    row.scale = (scalar)panel->scale;
    return row;
}

WF_INLINE void run_row(const row_batch *self, butterfly_row *row, int64_t first, int radix,
                       row_batch_variant variant) {
    row->first = row_of(self, first);
    run_row_batch_butterflies(row, radix, variant);
    account(self->traffic, radix * row->bytes / (int64_t)sizeof(complex_vector));
}

WF_INLINE char *row_of_zeros(const row_batch *self) {
    return row_of(self, self->panel->lines->size);
}

WF_INLINE char *source_row(const row_batch *self, int64_t index) {
    const wf_line_array *from = &self->panel->from;
    const int32_t *moved = self->panel->lines->submatrices.before.moved;
    if (moved[2 * index] == WF_NO_COLUMN)
        return row_of_zeros(self);
    return wf_row_at(from, moved[2 * index] / 2);
}

/* NULL if the row is dropped. */
WF_INLINE char *target_row(const row_batch *self, int64_t index) {
    const wf_line_target *to = &self->panel->to;
    const int32_t *moved = self->panel->lines->submatrices.after.moved;
    return moved[2 * index] == WF_NO_COLUMN ? NULL : to->rows[moved[2 * index] / 2] + to->offset;
}

static void run_loading_stage(const row_batch *self, const wf_butterflies *stage) {
    butterfly_row row = begin_stage(self, stage);
    int radix = stage->radix;
    for (int q = 0; q < radix; q++)
        row.next_rows[q] = source_row(self, q * stage->span);
    for (int64_t j = 0; j < stage->span; j++, row.twiddles += 2 * (radix - 1L)) {
        for (int q = 0; q < radix; q++) {
            row.rows[q] = row.next_rows[q];
            row.next_rows[q] = source_row(self, wf_min(j + 1, stage->span - 1) + q * stage->span);
        }
        run_row(self, &row, j, radix, INTO_ROW_BATCH);
    }
}

/* Legs that are stored non-temporally straight from the registers stall every load that lies at the
 * same place in its page, so they go by way of their own rows. */
static void run_storing_stage(const row_batch *self, const wf_butterflies *stage, int64_t begin,
                              int64_t end) {
    butterfly_row row = begin_stage(self, stage);
    bool is_nontemporal = self->panel->to.is_nontemporal;
    int radix = stage->radix;
    for (int64_t first = begin; first < end; first += radix) {
        char *targets[WF_LARGEST_UNROLLED_RADIX];
        for (int q = 0; q < radix; q++) {
            targets[q] = target_row(self, first + q);
            row.rows[q] = targets[q] && !is_nontemporal ? targets[q] : row_of(self, first + q);
            if (targets[q] && is_nontemporal)
                prefetch_ragged_ends(targets[q], row.bytes);
        }
        run_row(self, &row, first, radix, OUT_OF_ROW_BATCH);
        for (int q = 0; q < radix && is_nontemporal; q++)
            if (targets[q])
                store_row_nontemporal(targets[q], row.rows[q], row.bytes);
    }
}

static void run_last_stage(const row_batch *self, const wf_butterflies *stage, int64_t begin,
                           int64_t end) {
    if (!wf_has_real_rows(self->panel->lines)) {
        run_storing_stage(self, stage, begin, end);
        return;
    }
    butterfly_row row = begin_stage(self, stage);
    for (int64_t first = begin; first < end; first += stage->radix)
        run_row(self, &row, first, stage->radix, LAST_IN_ROW_BATCH);
}

/* Depth first, so that a block is met again while the nearest cache that can hold it does. */
static void descend(const row_batch *self, const wf_butterflies *stage, int64_t begin,
                    int64_t end) {
    if (stage->span == 1) {
        run_last_stage(self, stage, begin, end);
        return;
    }
    butterfly_row row = begin_stage(self, stage);
    int radix = stage->radix;
    for (int64_t block = radix * stage->span; begin < end; begin += block) {
        row.twiddles = stage->twiddles;
        for (int64_t j = 0; j < stage->span; j++, row.twiddles += 2 * (radix - 1L))
            run_row(self, &row, begin + j, radix, WITHIN_ROW_BATCH);
        descend(self, stage + 1, begin, begin + block);
    }
}

/* Both scalars of a complex element are among the zeros. */
static void store_zeros(const row_batch *self) {
    const wf_line_target *to = &self->panel->to;
    const wf_plan_1d *lines = self->panel->lines;
    int64_t step = wf_has_real_rows(lines) ? 1 : 2;
    for (int64_t i = 0; i < lines->submatrices.after.zero_count; i += step) {
        char *row = to->rows[lines->submatrices.after.zeros[i] / step] + to->offset;
        if (to->is_nontemporal)
            store_row_nontemporal(row, row_of_zeros(self), self->row_bytes);
        else
            memset(row, 0, (size_t)self->row_bytes);
    }
}

void transform_row_batch(const wf_panel *panel, wf_traffic *traffic) {
    const wf_plan_1d *lines = panel->lines;
    row_batch self = {panel, wf_row_batch_pitch(lines, panel->line_count),
                      panel->line_count * lines->from_width * SCALAR_BYTES, traffic};
    bool is_real = wf_has_real_rows(lines);
    if (is_real)
        submatrix_into_row_batch(&self);
    memset(row_of_zeros(&self), 0, (size_t)self.row_bytes);
    if (!is_real)
        run_loading_stage(&self, lines->stages);
    descend(&self, lines->stages + !is_real, 0, lines->size);
    if (is_real)
        submatrix_out_of_row_batch(&self);
    store_zeros(&self);
}
