/* Transforming a panel in row batches: across its lines, or within each. */
#include "host/kernel/fourier/stages.h"

/* Spreads the bytes over so many legs. They begin so many times their size after `first`. */
WF_INLINE void plan_lookahead(wf_prefetching how, const char *first, int batches, int64_t bytes,
                              int64_t legs, lookahead *ahead) {
    ahead->step = 0;
    if (how != WF_PREFETCHES_LINES)
        return;
    ahead->next = first + batches * bytes;
    ahead->step = wf_divide_up(bytes * LEGS_PER_PREFETCH, legs);
}

/* The first butterfly of a batch needs some of its last bytes, so the source is two batches ahead.
 */
WF_INLINE void plan_lookaheads(panel_run *self, const char *from, const char *to, int64_t lines,
                               int64_t legs) {
    const wf_panel *panel = self->batch.panel;
    const wf_strategy *strategy = &panel->fourier->strategy;
    plan_lookahead(strategy->source, from, 2, lines * panel->from.line_stride, legs, self->ahead);
    plan_lookahead(strategy->target, to, 1, lines * panel->to.array.line_stride, legs,
                   self->ahead + 1);
}

/* ---- Across lines ---- */

/* Whether the only stage takes contiguous lines by itself, and whether it gives them. */
typedef struct {
    bool takes, gives;
} line_ends;

static line_ends find_line_ends(const panel_run *self) {
    const wf_panel *panel = self->batch.panel;
    const wf_plan_1d *lines = panel->lines;
    if (!panel->fourier->has_line_stage || lines->points < QUARTER || self->loads || self->stores ||
        self->streams)
        return (line_ends){false, false};
    return (line_ends){lines->kind != WF_COMPLEX_TO_REAL && !panel->from.row_offsets &&
                           panel->from.element_stride == (int64_t)lines->from_width * SCALAR_BYTES,
                       lines->kind != WF_REAL_TO_COMPLEX && !panel->to.rows &&
                           panel->to.array.element_stride ==
                               (int64_t)lines->to_width * SCALAR_BYTES};
}

static void run_line_stage(panel_run *self, line_ends ends) {
    const fourier_batch *batch = &self->batch;
    const wf_panel *panel = batch->panel;
    line_loop loop = {{NULL, panel->from.line_stride},
                      {NULL, panel->to.array.line_stride},
                      batch->rows,
                      batch->line_count,
                      panel->fourier->is_backward,
                      self->loops};
    for (int64_t strip = 0; strip < batch->strips; strip++) {
        if (ends.takes)
            loop.from.first = self->source + strip * panel->from_strip_stride;
        if (ends.gives)
            loop.to.first = self->target + strip * panel->to_strip_stride;
        run_line_loop(&loop);
        loop.rows += batch->vectors * VECTOR_BYTES;
    }
}

static void transform_batch(panel_run *self, line_ends ends) {
    fourier_batch *batch = &self->batch;
    const wf_panel *panel = batch->panel;
    bool has_line_stage = ends.takes || ends.gives;
    int64_t stages = has_line_stage ? LINE_STAGE_WEIGHT : self->last + 1;
    batch->vectors = wf_divide_up(batch->line_count, HALF);
    self->width = batch->line_count;
    plan_lookaheads(self, self->source, self->target, batch->line_count * batch->strips,
                    stages * batch->plan->points * batch->vectors * batch->strips);
    if (!self->loads && !ends.takes)
        load_batch(batch);
    if (panel->twiddle.tables && panel->twiddle.precedes)
        twiddle_batch(batch);
    if (panel->lines->kind == WF_COMPLEX_TO_REAL && !batch->fuses_r2c)
        begin_real_batch(batch);
    if (has_line_stage)
        run_line_stage(self, ends);
    else
        run_batch_stages(self, 0, batch->plan->points);
    if (panel->lines->kind == WF_REAL_TO_COMPLEX && !batch->fuses_r2c)
        end_real_batch(batch);
    if (panel->twiddle.tables && !panel->twiddle.precedes)
        twiddle_batch(batch);
    if (!self->stores && !self->streams && !ends.gives)
        store_batch(batch);
}

static bool fuses_r2c(const wf_panel *panel) {
    const wf_plan_1d *lines = panel->lines;
    bool is_forward = lines->kind == WF_REAL_TO_COMPLEX;
    const wf_line_array *spectra = is_forward ? &panel->to.array : &panel->from;
    return lines->points < lines->length && lines->points >= HALF && !panel->twiddle.tables &&
           !(is_forward && panel->to.rows) && !spectra->row_offsets &&
           spectra->element_stride == COMPLEX_BYTES && spectra->line_stride != COMPLEX_BYTES;
}

/* The panel's head goes apart, so that the other batches begin on cache lines. */
static void transform_across_lines(panel_run *self) {
    fourier_batch *batch = &self->batch;
    const wf_panel *panel = batch->panel;
    const wf_strategy *strategy = &panel->fourier->strategy;
    const wf_line_target *to = &panel->to;
    bool is_twiddled = panel->twiddle.tables, is_complex = panel->lines->kind == WF_COMPLEX_LINES;
    char *target = to->rows ? to->rows[0] + to->offset : to->array.first;
    int64_t to_stride =
        to->rows ? (int64_t)panel->lines->to_width * SCALAR_BYTES : to->array.line_stride;
    bool ends_with_stage =
        is_complex && to_stride == COMPLEX_BYTES && !(is_twiddled && !panel->twiddle.precedes);
    self->loads = is_complex && panel->from.line_stride == COMPLEX_BYTES &&
                  !(is_twiddled && panel->twiddle.precedes);
    self->streams = ends_with_stage && to->is_nontemporal && (IS_NARROW || !to->is_aligned);
    self->stores = ends_with_stage && !self->streams;
    self->target_strip_stride = panel->to_strip_stride;
    batch->fuses_r2c = fuses_r2c(panel);
    prepare_stages(self);
    line_ends ends = find_line_ends(self);
    for (int64_t strip = 0; strip < panel->strip_count; strip += batch->strips) {
        batch->strips = wf_min(strategy->batch_strips, panel->strip_count - strip);
        for (int64_t line = 0; line < panel->line_count; line += batch->line_count) {
            int64_t end = line < panel->head_lines ? panel->head_lines : panel->line_count;
            batch->first_line = line;
            batch->line_count = wf_min(strategy->batch_lines, end - line);
            batch->from = strip * panel->from_strip_stride + line * panel->from.line_stride;
            batch->to = strip * panel->to_strip_stride + line * to_stride;
            self->source = panel->from.first + batch->from;
            self->target = target + batch->to;
            transform_batch(self, ends);
        }
    }
}

/* ---- Within lines ---- */

/* Each line is a strip of the later stages. Real ones pass through spare lines. */
static void transform_lines(panel_run *self, const char *from, char *to) {
    fourier_batch *batch = &self->batch;
    const wf_panel *panel = batch->panel;
    const wf_fourier_pass *pass = panel->fourier;
    wf_line_kind kind = panel->lines->kind;
    char *spare = (char *)panel->tiles + pass->spare_offset;
    int64_t from_stride = panel->from.line_stride, to_stride = panel->to.array.line_stride;
    intraline_loop first = {
        pass->plan,   pass->intraline_twiddles, from,       batch->strips, from_stride, batch->rows,
        batch->pitch, batch->traffic,           self->ahead};
    plan_lookaheads(self, from, to, batch->strips,
                    pass->plan->points / HALF * batch->strips * (self->last + 1));
    for (int64_t i = 0; i < batch->strips && kind == WF_COMPLEX_TO_REAL; i++) {
        r2c_intraline(pass->plan, kind, from + i * from_stride, spare + i * pass->spare_pitch);
        account_rows(batch, pass->plan->points / HALF);
        first.from = spare;
        first.line_stride = pass->spare_pitch;
    }
    run_intraline_loop(&first);
    self->target = kind == WF_REAL_TO_COMPLEX ? spare : to;
    run_batch_stages(self, 1, pass->plan->stages->span);
    for (int64_t i = 0; i < batch->strips && kind == WF_REAL_TO_COMPLEX; i++) {
        r2c_intraline(pass->plan, kind, spare + i * pass->spare_pitch, to + i * to_stride);
        account_rows(batch, pass->plan->points / HALF);
    }
}

static void transform_within_lines(panel_run *self) {
    fourier_batch *batch = &self->batch;
    const wf_panel *panel = batch->panel;
    const wf_line_array *from = &panel->from, *to = &panel->to.array;
    self->loads = self->streams = false;
    self->stores = true;
    self->target_strip_stride =
        panel->lines->kind == WF_REAL_TO_COMPLEX ? panel->fourier->spare_pitch : to->line_stride;
    self->width = batch->plan->stages->radix;
    batch->vectors = wf_divide_up(self->width, HALF);
    prepare_stages(self);
    for (int64_t strip = 0; strip < panel->strip_count; strip++)
        for (int64_t line = 0; line < panel->line_count; line += batch->strips) {
            batch->strips = wf_min(panel->fourier->strategy.batch_lines, panel->line_count - line);
            transform_lines(
                self, from->first + strip * panel->from_strip_stride + line * from->line_stride,
                to->first + strip * panel->to_strip_stride + line * to->line_stride);
        }
}

void transform_fourier_panel(const wf_panel *panel, wf_traffic *traffic) {
    const wf_fourier_pass *pass = panel->fourier;
    bool has_traffic =
        traffic->source.pace.rate | traffic->target.pace.rate | traffic->stores.pace.rate;
    panel_run self; /* clearing it would take as long as a short transform */
    self.batch.panel = panel;
    self.batch.plan = pass->plan;
    self.batch.rows = (char *)panel->tiles + pass->rows_offset;
    self.batch.pitch = pass->pitch;
    self.batch.traffic = has_traffic ? traffic : NULL;
    if (pass->strategy.is_intraline)
        transform_within_lines(&self);
    else
        transform_across_lines(&self);
}
