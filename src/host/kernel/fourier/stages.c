/* The stages of a row batch. Their loops are described once for each panel, field by field: copying
 * a fresh record would wait for all the stores before it. */
#include "host/kernel/fourier/stages.h"

WF_INLINE void describe_end(stage_end *end, const int64_t *legs, int64_t legs_step, int64_t stride,
                            bool prefetches) {
    end->legs = legs;
    end->legs_step = legs_step;
    end->stride = stride;
    end->prefetches = prefetches;
}

/* For the prefetching, an array's rows go on with the first ones of the next batch. */
static void describe_array_end(const panel_run *self, stage_end *end, int64_t *legs, int radix,
                               int64_t strip_stride, wf_prefetching how) {
    const wf_panel *panel = self->batch.panel;
    const wf_strategy *strategy = &panel->fourier->strategy;
    int64_t next_batch = strategy->batch_lines < panel->line_count || panel->strip_count == 1
                             ? strategy->batch_lines * COMPLEX_BYTES
                             : strategy->batch_strips * strip_stride;
    for (int q = 0; q < radix && how == WF_PREFETCHES_ROWS; q++)
        legs[self->batch.plan->points + q] = legs[q] + next_batch;
    describe_end(end, legs, radix, 0, how == WF_PREFETCHES_ROWS);
    end->strip_stride = strip_stride;
}

static void list_source_rows(panel_run *self) {
    const wf_panel *panel = self->batch.panel;
    const wf_fourier_plan *plan = self->batch.plan;
    const int32_t *points = plan->leg_points;
    const int64_t *offsets = panel->from.row_offsets;
    int64_t *legs = panel->tiles, stride = panel->from.element_stride;
    for (int64_t i = 0, count = panel->keeps_rows ? 0 : plan->points; i < count; i++)
        legs[i] = offsets ? offsets[points[i]] : points[i] * stride;
    describe_array_end(self, &self->loops->from, legs, plan->stages->radix,
                       panel->from_strip_stride, panel->fourier->strategy.source);
}

static void list_target_rows(panel_run *self) {
    const wf_panel *panel = self->batch.panel;
    const wf_fourier_pass *pass = panel->fourier;
    const int32_t *result = pass->plan->result;
    char *const *rows = panel->to.rows;
    bool is_intraline = pass->strategy.is_intraline;
    int64_t count = is_intraline ? pass->plan->stages->span : pass->plan->points;
    int64_t stride = is_intraline ? COMPLEX_BYTES : panel->to.array.element_stride;
    int64_t *legs = (int64_t *)((char *)panel->tiles + pass->target_legs_offset);
    for (int64_t i = panel->keeps_rows ? count : 0; i < count; i++)
        legs[i] =
            rows ? (int64_t)((uintptr_t)rows[result[i]] - (uintptr_t)rows[0]) : result[i] * stride;
    self->target_legs = legs;
    stage_loop *loop = &self->loops[self->last];
    if (self->stores)
        describe_array_end(self, &loop->to, legs, loop->radix, self->target_strip_stride,
                           pass->strategy.target);
}

void prepare_stages(panel_run *self) {
    const fourier_batch *batch = &self->batch;
    const wf_strategy *strategy = &batch->panel->fourier->strategy;
    bool looks_ahead =
        strategy->source == WF_PREFETCHES_LINES || strategy->target == WF_PREFETCHES_LINES;
    int64_t *legs = self->legs;
    self->last = batch->plan->radices.count - 1;
    for (int i = strategy->is_intraline; i <= self->last; i++) {
        const wf_fourier_stage *stage = &batch->plan->stages[i];
        stage_loop *loop = &self->loops[i];
        int64_t stride = (i == self->last ? stage->radix : 1) * batch->pitch;
        describe_end(&loop->from, legs, 0, stride, false);
        describe_end(&loop->to, legs, 0, stride, false);
        loop->radix = stage->radix;
        loop->twiddles = stage->twiddles;
        loop->roots = stage->roots;
        loop->scale = i == self->last ? (scalar)batch->panel->scale : 1;
        loop->is_nontemporal = i == self->last && self->stores && batch->panel->to.is_nontemporal;
        loop->traffic = batch->traffic;
        loop->ahead = looks_ahead ? self->ahead : NULL;
        for (int64_t q = 0, step = stage->span * batch->pitch, radix = stage->radix; q < radix; q++)
            *legs++ = q * step;
    }
    if (self->loads)
        list_source_rows(self);
    if (self->stores || self->streams)
        list_target_rows(self);
}

/* A loop that meets the arrays takes each strip's partial vector apart. */
WF_INLINE void run_with_ends(const panel_run *self, stage_loop *loop, bool loads, bool stores) {
    int some = (int)((uint64_t)self->width % HALF * 2);
    loop->strips = self->batch.strips;
    loop->vectors = (int64_t)((uint64_t)self->width / HALF);
    if (loop->vectors > 0)
        run_stage_loop(loop);
    if (!some)
        return;
    loop->from.first += loop->vectors * VECTOR_BYTES;
    loop->to.first += loop->vectors * VECTOR_BYTES;
    loop->from.some = loads ? some : 0;
    loop->to.some = stores ? some : 0;
    loop->vectors = 1;
    run_stage_loop(loop);
}

/* Within the rows, the blocks of a stage are its loop's strips. */
static void run_stage(panel_run *self, int index, int64_t begin, int64_t end) {
    const fourier_batch *batch = &self->batch;
    stage_loop *loop = &self->loops[index];
    bool is_last = index == self->last;
    bool loads = self->loads && index == 0, stores = self->stores && is_last;
    int64_t span = batch->plan->stages[index].span, block = loop->radix * span;
    int64_t blocks = (uint32_t)(end - begin) / (uint32_t)block;
    int64_t strip_stride = loads || stores ? batch->vectors * VECTOR_BYTES : block * batch->pitch;
    loop->from.first = loads ? self->source : (char *)batch_row(batch, begin);
    loop->to.first = stores ? self->target : (char *)batch_row(batch, begin);
    loop->from.some = loop->to.some = 0;
    loop->butterflies = is_last ? blocks : span;
    if (!loads)
        loop->from.strip_stride = strip_stride;
    if (stores)
        loop->to.legs = self->target_legs + begin;
    else
        loop->to.strip_stride = strip_stride;
    if (loads || stores) {
        run_with_ends(self, loop, loads, stores);
        return;
    }
    loop->strips = is_last ? 1 : blocks;
    loop->vectors = batch->strips * batch->vectors;
    run_stage_loop(loop);
}

static void stream_rows(const panel_run *self, int64_t begin, int64_t end) {
    const fourier_batch *batch = &self->batch;
    const int64_t *legs = self->target_legs;
    int64_t bytes = self->width * COMPLEX_BYTES, last = batch->plan->points - 1;
    for (int64_t strip = 0; strip < batch->strips; strip++) {
        char *first = self->target + strip * self->target_strip_stride;
        for (int64_t row = begin; row < end; row++) {
            prefetch_ragged_ends(first + legs[wf_min(row + WF_ROWS_AHEAD, last)], bytes);
            store_row_nontemporal(first + legs[row],
                                  (const char *)(batch_row(batch, row) + strip * batch->vectors),
                                  bytes);
        }
    }
}

/* Depth first, so that a block is met again while the nearest cache that can hold it does. Streamed
 * rows leave a block at a time, so that the arithmetic goes on beside their stores. */
static void descend(panel_run *self, int index, int64_t begin, int64_t end) {
    const wf_fourier_stage *stage = &self->batch.plan->stages[index];
    int64_t block = stage->radix * stage->span;
    int64_t row_bytes = self->batch.strips * self->batch.vectors * VECTOR_BYTES;
    int64_t most = index < self->last ? WF_RESIDENT_BYTES : self->streams ? 0 : INT64_MAX;
    if (end - begin > block && (end - begin) * row_bytes > most) {
        int64_t step = block * wf_max(1, most / (block * row_bytes));
        for (; begin < end; begin += step)
            descend(self, index, begin, wf_min(end, begin + step));
        return;
    }
    run_stage(self, index, begin, end);
    if (index < self->last)
        descend(self, index + 1, begin, end);
    else if (self->streams)
        stream_rows(self, begin, end);
}

void run_batch_stages(panel_run *self, int first, int64_t end) {
    descend(self, first, 0, end);
}
