/* Transforming a panel in row batches. Where complex lines lie side by side, the first stage loads
 * them and the last stores them, which saves two trips through the rows. */
#include "host/kernel/fourier/batch.h"
#include "host/kernel/fourier/stage.h"

/* No length has more legs in all its stages. */
enum { MOST_LEGS = 2 * WF_LARGEST_PRIME_RADIX + WF_MOST_STAGES * WF_LARGEST_STRAIGHT_RADIX };

/* A panel's way through the stages. */
typedef struct {
    fourier_batch batch;
    const wf_strategy *strategy;
    const wf_fourier_stage *last;
    bool loads, stores;       /* the first stage, and the last */
    bool streams;             /* finished rows are stored non-temporally, one after another */
    stage_end source, target; /* of the batch at hand */
    int64_t width;            /* the complex numbers that a strip has in each row */
    lookahead ahead[2];
    const int64_t *legs[WF_MOST_STAGES]; /* among the rows */
    int64_t all_legs[MOST_LEGS];
} panel_run;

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

static void run_stage(panel_run *self, const wf_fourier_stage *stage, int64_t begin, int64_t end) {
    const fourier_batch *batch = &self->batch;
    bool is_last = stage == self->last;
    bool loads = self->loads && stage == batch->plan->stages, stores = self->stores && is_last;
    int64_t block = stage->radix * stage->span;
    int64_t blocks = (uint32_t)(end - begin) / (uint32_t)block;
    stage_end rows = {(char *)batch_row(batch, begin),
                      self->legs[stage - batch->plan->stages],
                      0,
                      (is_last ? block : 1) * batch->pitch,
                      loads || stores ? batch->vectors * VECTOR_BYTES : block * batch->pitch,
                      0,
                      false};
    stage_loop loop = {loads ? self->source : rows,
                       stores ? self->target : rows,
                       stage->radix,
                       is_last ? blocks : stage->span,
                       is_last ? 1 : blocks,
                       batch->strips * batch->vectors,
                       stage->twiddles,
                       stage->roots,
                       is_last ? (scalar)batch->panel->scale : 1,
                       batch->traffic,
                       self->ahead[0].step | self->ahead[1].step ? self->ahead : NULL};
    loop.to.legs += stores ? begin : 0;
    if (loads || stores)
        run_with_ends(self, &loop, loads, stores);
    else
        run_stage_loop(&loop);
}

static void stream_rows(const panel_run *self, int64_t begin, int64_t end) {
    const fourier_batch *batch = &self->batch;
    int64_t bytes = self->width * COMPLEX_BYTES;
    for (int64_t strip = 0; strip < batch->strips; strip++) {
        char *first = self->target.first + strip * self->target.strip_stride;
        for (int64_t row = begin; row < end; row++) {
            prefetch_ragged_ends(
                first + self->target.legs[wf_min(row + WF_ROWS_AHEAD, batch->plan->points - 1)],
                bytes);
            store_row_nontemporal(first + self->target.legs[row],
                                  (const char *)(batch_row(batch, row) + strip * batch->vectors),
                                  bytes);
        }
    }
}

/* Depth first, so that a block is met again while the nearest cache that can hold it does. */
static void descend(panel_run *self, const wf_fourier_stage *stage, int64_t begin, int64_t end) {
    int64_t block = stage->radix * stage->span;
    int64_t row_bytes = self->batch.strips * self->batch.vectors * VECTOR_BYTES;
    bool is_done_with = stage < self->last || self->streams;
    if (is_done_with && end - begin > block && (end - begin) * row_bytes > WF_RESIDENT_BYTES) {
        int64_t step = block * wf_max(1, WF_RESIDENT_BYTES / (block * row_bytes));
        for (; begin < end; begin += step)
            descend(self, stage, begin, wf_min(end, begin + step));
        return;
    }
    run_stage(self, stage, begin, end);
    if (stage < self->last)
        descend(self, stage + 1, begin, end);
    else if (self->streams)
        stream_rows(self, begin, end);
}

static void begin_panel(panel_run *self, const wf_panel *panel, wf_traffic *traffic) {
    const wf_fourier_pass *pass = panel->fourier;
    const wf_fourier_plan *plan = pass->plan;
    bool has_traffic =
        traffic->source.pace.rate | traffic->target.pace.rate | traffic->stores.pace.rate;
    self->batch.panel = panel;
    self->batch.plan = plan;
    self->batch.rows = (char *)panel->tiles + pass->rows_offset;
    self->batch.pitch = pass->pitch;
    self->batch.traffic = has_traffic ? traffic : NULL;
    self->strategy = &pass->strategy;
    self->last = plan->stages + plan->radices.count - 1;
    int64_t *legs = self->all_legs;
    for (int i = 0; i < plan->radices.count; i++) {
        self->legs[i] = legs;
        int64_t stride = plan->stages[i].span * pass->pitch;
        for (int q = 0, radix = plan->stages[i].radix; q < radix; q++)
            *legs++ = q * stride;
    }
}

/* Lists the rows in the stage's order. They go on with the first ones of the next batch. */
WF_INLINE stage_end end_in_array(const panel_run *self, int64_t *legs, int radix,
                                 int64_t strip_stride, bool prefetches) {
    const wf_strategy *strategy = self->strategy;
    int64_t next_batch = strategy->batch_lines < self->batch.panel->line_count || strip_stride == 0
                             ? strategy->batch_lines * COMPLEX_BYTES
                             : strategy->batch_strips * strip_stride;
    for (int q = 0; q < radix && prefetches; q++)
        legs[self->batch.plan->points + q] = legs[q] + next_batch;
    return (stage_end){NULL, legs, radix, 0, strip_stride, 0, prefetches};
}

static void list_source_rows(panel_run *self) {
    const wf_panel *panel = self->batch.panel;
    const wf_fourier_plan *plan = self->batch.plan;
    const int32_t *points = plan->leg_points;
    const int64_t *offsets = panel->from.row_offsets;
    int64_t *legs = panel->tiles, stride = panel->from.element_stride;
    for (int64_t i = 0, count = panel->keeps_rows ? 0 : plan->points; i < count; i++)
        legs[i] = offsets ? offsets[points[i]] : points[i] * stride;
    self->source = end_in_array(self, legs, plan->stages->radix, panel->from_strip_stride,
                                self->strategy->source == WF_PREFETCHES_ROWS);
}

/* Returns the address from which they count. */
static char *list_target_rows(panel_run *self, int64_t count, int64_t stride) {
    const wf_panel *panel = self->batch.panel;
    const int32_t *result = self->batch.plan->result;
    char *const *rows = panel->to.rows;
    int64_t *legs = (int64_t *)((char *)panel->tiles + panel->fourier->target_legs_offset);
    for (int64_t i = panel->keeps_rows ? count : 0; i < count; i++)
        legs[i] =
            rows ? (int64_t)((uintptr_t)rows[result[i]] - (uintptr_t)rows[0]) : result[i] * stride;
    self->target = end_in_array(self, legs, self->last->radix, panel->to_strip_stride,
                                self->strategy->target == WF_PREFETCHES_ROWS);
    return rows ? rows[0] + panel->to.offset : panel->to.array.first;
}

/* Spreads the bytes over so many legs. */
WF_INLINE lookahead plan_lookahead(wf_prefetching how, const char *first, int64_t bytes,
                                   int64_t legs) {
    if (how != WF_PREFETCHES_LINES && how != WF_PREFETCHES_NEAR_LINES)
        return (lookahead){0};
    return (lookahead){first, wf_min(WF_CACHE_LINE, wf_divide_up(bytes, legs)),
                       how == WF_PREFETCHES_NEAR_LINES};
}

/* ---- Across lines ---- */

static void transform_batch(panel_run *self, char *target) {
    fourier_batch *batch = &self->batch;
    const wf_panel *panel = batch->panel;
    batch->vectors = wf_divide_up(batch->line_count, HALF);
    self->width = batch->line_count;
    self->source.first = panel->from.first + batch->from;
    self->target.first = target + batch->to;
    int64_t legs =
        batch->plan->points * batch->plan->radices.count * batch->vectors * batch->strips;
    int64_t lines = batch->line_count * batch->strips, bytes = lines * panel->from.line_stride;
    self->ahead[0] =
        plan_lookahead(self->strategy->source, self->source.first + bytes, bytes, legs);
    self->ahead[1] = plan_lookahead(self->strategy->target, self->target.first,
                                    lines * panel->to.array.line_stride, legs);
    if (!self->loads)
        load_batch(batch);
    if (panel->twiddle.tables && panel->twiddle.precedes)
        twiddle_batch(batch);
    if (panel->lines->kind == WF_COMPLEX_TO_REAL && !batch->fuses_r2c)
        begin_real_batch(batch);
    descend(self, batch->plan->stages, 0, batch->plan->points);
    if (panel->lines->kind == WF_REAL_TO_COMPLEX && !batch->fuses_r2c)
        end_real_batch(batch);
    if (panel->twiddle.tables && !panel->twiddle.precedes)
        twiddle_batch(batch);
    if (!self->stores && !self->streams)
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
    const wf_plan_1d *lines = panel->lines;
    bool is_twiddled = panel->twiddle.tables, is_complex = lines->kind == WF_COMPLEX_LINES;
    int64_t to_stride =
        panel->to.rows ? (int64_t)lines->to_width * SCALAR_BYTES : panel->to.array.line_stride;
    bool ends_with_stage =
        is_complex && to_stride == COMPLEX_BYTES && !(is_twiddled && !panel->twiddle.precedes);
    self->loads = is_complex && panel->from.line_stride == COMPLEX_BYTES &&
                  !(is_twiddled && panel->twiddle.precedes);
    self->streams = ends_with_stage && panel->to.is_nontemporal;
    self->stores = ends_with_stage && !self->streams;
    batch->fuses_r2c = fuses_r2c(panel);
    if (self->loads)
        list_source_rows(self);
    char *target =
        list_target_rows(self, ends_with_stage ? lines->points : 0, panel->to.array.element_stride);
    for (int64_t strip = 0; strip < panel->strip_count; strip += batch->strips) {
        batch->strips = wf_min(self->strategy->batch_strips, panel->strip_count - strip);
        for (int64_t line = 0; line < panel->line_count; line += batch->line_count) {
            int64_t end = line < panel->head_lines ? panel->head_lines : panel->line_count;
            batch->first_line = line;
            batch->line_count = wf_min(self->strategy->batch_lines, end - line);
            batch->from = strip * panel->from_strip_stride + line * panel->from.line_stride;
            batch->to = strip * panel->to_strip_stride + line * to_stride;
            transform_batch(self, target);
        }
    }
}

/* ---- Within lines ---- */

/* Each line is a strip of the later stages. Real ones pass through spare lines. The first stage
 * prefetches the target, and the others the next source. */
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
    int64_t legs = pass->plan->points / HALF * batch->strips, bytes = batch->strips * from_stride;
    self->ahead[0] = plan_lookahead(self->strategy->target, to, batch->strips * to_stride, legs);
    for (int64_t i = 0; i < batch->strips && kind == WF_COMPLEX_TO_REAL; i++) {
        r2c_intraline(pass->plan, kind, from + i * from_stride, spare + i * pass->spare_pitch);
        account_rows(batch, pass->plan->points / HALF);
        first.from = spare;
        first.line_stride = pass->spare_pitch;
    }
    run_intraline_loop(&first);
    self->ahead[0] = plan_lookahead(self->strategy->source, from + bytes, bytes,
                                    legs * (pass->plan->radices.count - 1));
    self->target.first = kind == WF_REAL_TO_COMPLEX ? spare : to;
    self->target.strip_stride = kind == WF_REAL_TO_COMPLEX ? pass->spare_pitch : to_stride;
    descend(self, pass->plan->stages + 1, 0, pass->plan->stages->span);
    for (int64_t i = 0; i < batch->strips && kind == WF_REAL_TO_COMPLEX; i++) {
        r2c_intraline(pass->plan, kind, spare + i * pass->spare_pitch, to + i * to_stride);
        account_rows(batch, pass->plan->points / HALF);
    }
}

static void transform_within_lines(panel_run *self) {
    fourier_batch *batch = &self->batch;
    const wf_panel *panel = batch->panel;
    self->loads = self->streams = false;
    self->stores = true;
    self->ahead[1].step = 0;
    self->width = batch->plan->stages->radix;
    batch->vectors = wf_divide_up(self->width, HALF);
    char *target = list_target_rows(self, batch->plan->stages->span, COMPLEX_BYTES);
    for (int64_t strip = 0; strip < panel->strip_count; strip++)
        for (int64_t line = 0; line < panel->line_count; line += batch->strips) {
            batch->strips = wf_min(self->strategy->batch_lines, panel->line_count - line);
            transform_lines(self,
                            panel->from.first + strip * panel->from_strip_stride +
                                line * panel->from.line_stride,
                            target + strip * panel->to_strip_stride +
                                line * panel->to.array.line_stride);
        }
}

void transform_fourier_panel(const wf_panel *panel, wf_traffic *traffic) {
    panel_run self; /* clearing its legs would take as long as a short transform */
    begin_panel(&self, panel, traffic);
    if (self.strategy->is_intraline)
        transform_within_lines(&self);
    else
        transform_across_lines(&self);
}
