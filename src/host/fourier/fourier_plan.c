/* Making the tables of the Fourier kernel. */
#include "host/fourier/fourier_plan.h"

#include "core/error.h"
#include "core/roots.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

static const char TABLES[] = "the tables of a transform";

typedef struct {
    const wf_fourier_recipe *recipe;
    wf_roots roots;
    int64_t numbers; /* allocated */
} maker;

static int64_t complex_bytes(const wf_fourier_recipe *recipe) {
    return recipe->single ? 8 : 16;
}

static wefft_status allocate_numbers(maker *self, int64_t count, void **table) {
    self->numbers += count;
    *table = wf_table_allocate(count, self->recipe->single);
    return *table ? WEFFT_OK : wf_out_of_memory(TABLES);
}

/* The cosine and the sine of so many turns over `order`. */
static wf_exact turn(const maker *self, int64_t power, int order) {
    return wf_directed_root(&self->roots, self->roots.order / order * power, WEFFT_BACKWARD);
}

static wefft_status make_straight_roots(maker *self, wf_fourier_stage *stage) {
    wf_radix_factors of = wf_factors_of_radix(stage->radix);
    int factors[] = {of.small, of.large}, odd = of.small * of.large, count = 0;
    bool single = self->recipe->single;
    WF_TRY(allocate_numbers(self, 2L * odd + 2, &stage->roots));
    for (int i = 0; i < 2; i++) {
        long double largest = turn(self, (factors[i] + 1) / 4, factors[i]).im;
        for (int k = 0; k <= factors[i] / 2; k++) {
            wf_exact root = turn(self, k, factors[i]);
            root.im = k > 0 ? root.im / largest : largest;
            wf_table_set(stage->roots, single, count++, root);
        }
    }
    for (int k = 0; k < odd; k++)
        wf_table_set(stage->roots, single, count++, turn(self, odd - k, odd));
    return WEFFT_OK;
}

static wefft_status make_prime_roots(maker *self, wf_fourier_stage *stage) {
    int64_t half = stage->radix / 2, count = 0;
    WF_TRY(allocate_numbers(self, wf_round_up(half, WF_PRIME_BLOCK) * half, &stage->roots));
    for (int64_t first = 1; first <= half; first += WF_PRIME_BLOCK)
        for (int64_t j = 1; j <= half; j++)
            for (int64_t k = first; k < first + WF_PRIME_BLOCK; k++)
                wf_table_set(stage->roots, self->recipe->single, count++,
                             turn(self, j * k, stage->radix));
    return WEFFT_OK;
}

/* `source` is that of the later stages. */
static wefft_status make_twiddles(maker *self, const int32_t *source, wf_fourier_stage *stage) {
    int64_t step = self->roots.order / (stage->radix * stage->span), count = 0;
    WF_TRY(allocate_numbers(self, stage->span * (stage->radix - 1), &stage->twiddles));
    for (int64_t row = 0; row < stage->span; row++)
        for (int q = 1; q < stage->radix; q++)
            wf_table_set(
                stage->twiddles, self->recipe->single, count++,
                wf_directed_root(&self->roots, source[row] * step * q, self->recipe->direction));
    return WEFFT_OK;
}

/* From the orders of the later stages, in the first `span` rows, to those with this one too. */
static void extend_orders(const wf_fourier_stage *stage, wefft_direction direction,
                          wf_fourier_plan *plan) {
    int64_t radix = stage->radix, span = stage->span, size = radix * span;
    for (int64_t q = radix - 1; q >= 0; q--)
        for (int64_t row = 0; row < span; row++) {
            int64_t leg = direction == WEFFT_FORWARD || q == 0 ? q : radix - q;
            int64_t point = plan->source[row], frequency = plan->result[row];
            if (stage->twiddles)
                frequency = frequency * radix + q;
            else
                point *= radix;
            while (frequency % radix != q)
                frequency += span;
            plan->source[q * span + row] = (int32_t)((point + leg * span) % size);
            plan->result[q * span + row] = (int32_t)frequency;
        }
}

static wefft_status make_stages(maker *self, wf_fourier_plan *plan) {
    int64_t span = 1;
    for (int i = plan->radices.count - 1; i >= 0; i--) {
        wf_fourier_stage *stage = &plan->stages[i];
        *stage = (wf_fourier_stage){.radix = plan->radices.radix[i], .span = span};
        WF_TRY(wf_is_straight_radix(stage->radix) ? make_straight_roots(self, stage)
                                                  : make_prime_roots(self, stage));
        if (plan->radices.is_twiddled[i])
            WF_TRY(make_twiddles(self, plan->source, stage));
        extend_orders(stage, self->recipe->direction, plan);
        span *= stage->radix;
    }
    int32_t *spectrum = self->recipe->direction == WEFFT_FORWARD ? plan->result : plan->source;
    for (int64_t row = 0; row < plan->points && self->recipe->interleaves; row++)
        spectrum[row] = (int32_t)wf_min(2L * spectrum[row], 2 * (plan->points - spectrum[row]) - 1);
    for (int64_t i = 0, radix = plan->stages->radix; i < plan->points; i++)
        plan->leg_points[i] = plan->source[i % radix * plan->stages->span + i / radix];
    for (int32_t row = 0; row < plan->points; row++)
        plan->row_of_point[plan->source[row]] = plan->row_of_frequency[plan->result[row]] = row;
    plan->row_of_point[plan->points] = plan->row_of_frequency[plan->points] = (int32_t)plan->points;
    return WEFFT_OK;
}

static wefft_status fill_plan(const void *wanted, void *table, int64_t *bytes) {
    const wf_fourier_recipe *recipe = wanted;
    wf_fourier_plan *plan = table;
    int64_t points = plan->points = recipe->points, index_count = 5 * points + 2;
    plan->radices = wf_choose_fourier_radices(
        points, recipe->lanes, recipe->lanes * complex_bytes(recipe) < WF_CACHE_LINE);
    plan->source = calloc((size_t)index_count, sizeof(int32_t));
    if (!plan->source)
        return wf_out_of_memory(TABLES);
    plan->result = plan->source + points;
    plan->row_of_point = plan->result + points;
    plan->row_of_frequency = plan->row_of_point + points + 1;
    plan->leg_points = plan->row_of_frequency + points + 1;
    if (recipe->pairs_reals)
        WF_TRY(
            wf_make_real_twiddles(points, recipe->direction, recipe->single, &plan->real_twiddles));
    maker self = {recipe, .numbers = recipe->pairs_reals ? points / 2 : 0};
    wefft_status status = wf_roots_make(points, &self.roots);
    if (status == WEFFT_OK)
        status = make_stages(&self, plan);
    wf_roots_free(&self.roots);
    *bytes += self.numbers * complex_bytes(recipe) + index_count * (int64_t)sizeof(int32_t);
    return status;
}

static void clear_plan(void *table) {
    wf_fourier_plan *plan = table;
    for (int i = 0; i < plan->radices.count; i++) {
        free(plan->stages[i].twiddles);
        free(plan->stages[i].roots);
    }
    free(plan->source);
    free(plan->real_twiddles);
}

wefft_status wf_acquire_fourier_plan(const wf_fourier_recipe *recipe, wf_table_account *account,
                                     wf_table_reference **reference) {
    static const wf_table_type type = {sizeof(wf_fourier_plan), fill_plan, clear_plan};
    wf_table_request request = {&type,
                                {recipe->points, recipe->direction, recipe->single, recipe->lanes,
                                 recipe->pairs_reals, recipe->interleaves},
                                recipe};
    return wf_table_acquire(&request, account, reference);
}

typedef struct {
    const wf_fourier_recipe *recipe;
    const wf_fourier_plan *plan;
} intraline_recipe;

/* The kernel reads a scalar past the last vector. */
static wefft_status fill_intraline(const void *wanted, void *table, int64_t *bytes) {
    const intraline_recipe *self = wanted;
    const wf_fourier_stage *stage = self->plan->stages;
    int64_t lanes = self->recipe->lanes, size = complex_bytes(self->recipe);
    int64_t total = wf_round_up((wf_round_up(stage->span, lanes) * (stage->radix - 1) + 1) * size,
                                WF_CACHE_LINE);
    char *to = *(void **)table = aligned_alloc(WF_CACHE_LINE, (size_t)total);
    if (!to)
        return wf_out_of_memory(TABLES);
    memset(to, 0, (size_t)total);
    *bytes += total;
    for (int64_t group = 0; group < stage->span; group += lanes) {
        const int32_t *rows = self->plan->row_of_point + wf_min(group, stage->span - lanes);
        for (int q = 0; q + 1 < stage->radix; q++)
            for (int lane = 0; lane < lanes; lane++, to += size)
                memcpy(to, (char *)stage->twiddles + (rows[lane] * (stage->radix - 1L) + q) * size,
                       (size_t)size);
    }
    return WEFFT_OK;
}

static void clear_intraline(void *table) {
    free(*(void **)table);
}

wefft_status wf_acquire_intraline_twiddles(const wf_fourier_recipe *recipe,
                                           const wf_fourier_plan *plan, wf_table_account *account,
                                           wf_table_reference **reference) {
    static const wf_table_type type = {sizeof(void *), fill_intraline, clear_intraline};
    wf_table_request request = {&type,
                                {recipe->points, recipe->direction, recipe->single, recipe->lanes},
                                &(intraline_recipe){recipe, plan}};
    return wf_table_acquire(&request, account, reference);
}
