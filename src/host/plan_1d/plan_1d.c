/* Making the 1-D plan for a tile of lines. */
#include "host/plan_1d/plan_1d.h"

#include "core/error.h"
#include "core/roots.h"
#include "core/sizes.h"

#include <stdlib.h>

/* The tables of Rader's or Bluestein's method. */
typedef struct {
    void *kernel_spectrum, *chirp;
    int32_t *powers;
} convolution;

typedef struct {
    const wf_pass *pass;
    wefft_direction direction;
    const wf_plan_1d *global; /* with its counts and its convolution, but no further tables */
} lines_recipe;

static int64_t complex_bytes(const wf_plan_1d *lines) {
    return lines->format.single ? 8 : 16;
}

static wefft_status fill_convolution(const void *recipe, void *table, int64_t *bytes) {
    const wf_plan_1d *lines = recipe;
    convolution *self = table;
    bool is_cycle = lines->size < lines->points, single = lines->format.single;
    *bytes += lines->size * complex_bytes(lines) +
              lines->points * (is_cycle ? (int64_t)sizeof *self->powers : complex_bytes(lines));
    return is_cycle ? wf_make_cycle(lines->points, single, &self->powers, &self->kernel_spectrum)
                    : wf_make_chirp(lines->points, lines->size, single, &self->chirp,
                                    &self->kernel_spectrum);
}

static void clear_convolution(void *table) {
    convolution *self = table;
    free(self->kernel_spectrum);
    free(self->chirp);
    free(self->powers);
}

static wefft_status acquire_convolution(wf_plan_1d *lines) {
    static const wf_table_type type = {sizeof(convolution), fill_convolution, clear_convolution};
    lines->size =
        wf_suits_rader(lines->points) ? lines->points - 1 : wf_padded_length(2 * lines->points - 1);
    lines->tile_entries = lines->size + wf_max(lines->size, lines->points + 1);
    wf_table_request request = {&type, {lines->points, lines->format.single}, lines};
    WF_TRY(wf_table_acquire(&request, lines->format.account, &lines->convolution_tables));
    const convolution *tables = wf_table_of(lines->convolution_tables);
    lines->kernel_spectrum = tables->kernel_spectrum;
    lines->chirp = tables->chirp;
    lines->powers = tables->powers;
    return WEFFT_OK;
}

static wefft_status make_stage(const wf_roots *roots, const wf_plan_1d *lines,
                               wf_butterflies *stage) {
    bool single = lines->format.single;
    int odd = stage->radix;
    while (odd % 2 == 0)
        odd /= 2;
    stage->twiddles = wf_table_allocate(stage->span * (stage->radix - 1), single);
    stage->roots = wf_table_allocate(odd, single);
    if (!stage->twiddles || !stage->roots)
        return wf_out_of_memory("the twiddle factors");
    int64_t step = roots->order / (stage->radix * stage->span);
    for (int64_t j = 0; j < stage->span; j++)
        for (int q = 1; q < stage->radix; q++)
            wf_table_set(stage->twiddles, single, j * (stage->radix - 1) + q - 1,
                         wf_root(roots, j * step * q));
    for (int k = 0; k < odd; k++)
        wf_table_set(stage->roots, single, k, wf_root(roots, roots->order / odd * k));
    return WEFFT_OK;
}

static wefft_status make_stages(const wf_radices *radices, wf_plan_1d *lines) {
    wf_roots roots;
    wefft_status status = wf_roots_make(lines->size, &roots);
    int64_t span = lines->size;
    for (int i = 0; i < radices->count && status == WEFFT_OK; i++) {
        wf_butterflies *stage = &lines->stages[lines->stage_count++];
        stage->radix = radices->radix[i];
        stage->span = span /= stage->radix;
        status = make_stage(&roots, lines, stage);
    }
    wf_roots_free(&roots);
    return status;
}

static wefft_status make_complex_transform(wf_plan_1d *lines) {
    const wf_line_format *format = &lines->format;
    if (format->engine)
        return format->engine->plan(lines->points, format->lanes, format->single,
                                    &lines->foreign_plan);
    wf_radices radices;
    wf_choose_radices(lines->size, wf_is_narrow(format) && !lines->kernel_spectrum, &radices);
    return make_stages(&radices, lines);
}

static int32_t digit_reversed(const wf_plan_1d *lines, int64_t frequency) {
    int64_t position = lines->stage_count > 0 ? 0 : frequency;
    for (int i = 0; i < lines->stage_count; i++) {
        int radix = lines->stages[i].radix;
        position += frequency % radix * lines->stages[i].span;
        frequency /= radix;
    }
    return (int32_t)position;
}

static int32_t output_vector(const wf_plan_1d *lines, int64_t scalar) {
    if (lines->kind == WF_COMPLEX_TO_REAL && !lines->real_twiddles)
        return 2 * lines->slot[scalar];
    int64_t k = scalar / 2;
    return (int32_t)(2 * (k < lines->points ? lines->slot[k] : k) + scalar % 2);
}

static int64_t index_count(const wf_plan_1d *lines) {
    return lines->size + lines->points + lines->to_count * lines->to_width +
           lines->from_count * lines->from_width;
}

static wefft_status make_slots(wefft_direction direction, wf_plan_1d *lines) {
    lines->position = calloc((size_t)index_count(lines), sizeof(int32_t));
    if (!lines->position)
        return wf_out_of_memory("the tables of a transform");
    lines->slot = lines->position + lines->size;
    lines->output = lines->slot + lines->points;
    lines->input = lines->output + lines->to_count * lines->to_width;
    for (int64_t k = 0; k < lines->size; k++)
        lines->position[k] = digit_reversed(lines, k);
    for (int64_t i = 0; i < lines->points; i++) {
        int64_t frequency = i;
        int32_t slot = lines->kernel_spectrum ? (int32_t)i : lines->position[i];
        if (lines->powers && i > 0) { /* the second transform runs forward too */
            frequency = lines->powers[i % lines->size];
            slot = 1 + lines->position[lines->size - i];
        }
        int64_t k = direction == WEFFT_FORWARD || i == 0 ? frequency : lines->points - frequency;
        lines->slot[k] = slot;
    }
    return WEFFT_OK;
}

/* Pairs of reals count as complex numbers, except in a line of odd length. */
static wefft_status finish_plain(wefft_direction direction, wf_plan_1d *lines) {
    if (lines->points < lines->length)
        WF_TRY(wf_make_real_twiddles(lines->points, direction, lines->format.single,
                                     &lines->real_twiddles));
    WF_TRY(make_slots(direction, lines));
    for (int64_t scalar = 0; scalar < lines->to_count * lines->to_width; scalar++)
        lines->output[scalar] = output_vector(lines, scalar);
    if (lines->from_width == 2 || lines->real_twiddles)
        lines->input = NULL;
    for (int64_t scalar = 0; lines->input && scalar < lines->from_count; scalar++)
        lines->input[scalar] = (int32_t)(2 * scalar);
    return WEFFT_OK;
}

static wefft_status finish_mapped(const wf_pass *pass, wefft_direction direction,
                                  wf_plan_1d *lines) {
    WF_TRY(make_slots(WEFFT_FORWARD, lines));
    wf_line_maps maps;
    wefft_status status = wf_line_maps_make(pass, direction, &maps);
    lines->kind = WF_COMPLEX_LINES;
    lines->parts = maps.parts;
    lines->part_entries = lines->tile_entries + (lines->kernel_spectrum != NULL);
    lines->tile_entries = lines->parts * lines->part_entries;
    wf_tile_places places = {lines->format.single, lines->slot,
                             lines->part_entries,  lines->from_count * lines->from_width,
                             lines->input,         lines->output};
    if (status == WEFFT_OK)
        status = wf_submatrices_make(&maps, &places, &lines->submatrices);
    wf_line_maps_free(&maps);
    return status;
}

/* `stage` is the first or the last, and `width` that of the elements at this end. */
static wf_fusion fusion_of(const wf_plan_1d *lines, const wf_submatrix_end *end, int stage,
                           int width) {
    bool is_complex = lines->from_width == 2 && lines->to_width == 2;
    if (lines->parts != 1 || !(is_complex || width == 1))
        return WF_APART;
    if (!end->moved)
        return width == 1 ? WF_WITH_SUBMATRICES : WF_APART;
    bool is_unrolled = stage >= 0 && lines->stages[stage].radix <= WF_LARGEST_UNROLLED_RADIX;
    return is_unrolled && !lines->kernel_spectrum ? WF_WITH_STAGE : WF_APART;
}

/* The stages' twiddles are one fewer than their size. */
static int64_t allocated_bytes(const wf_plan_1d *lines) {
    int64_t numbers =
        (lines->foreign_plan ? 0 : lines->size) + (lines->real_twiddles ? lines->points / 2 : 0);
    return numbers * complex_bytes(lines) + index_count(lines) * (int64_t)sizeof(int32_t) +
           lines->submatrices.bytes;
}

static wefft_status fill_lines(const void *recipe, void *table, int64_t *bytes) {
    const lines_recipe *wanted = recipe;
    const wf_pass *pass = wanted->pass;
    wefft_direction direction = wanted->direction;
    wf_plan_1d *lines = table;
    *lines = *wanted->global;
    WF_TRY(make_complex_transform(lines));
    WF_TRY(wf_pass_is_plain(pass) ? finish_plain(direction, lines)
                                  : finish_mapped(pass, direction, lines));
    int last = lines->stage_count - 1;
    lines->load_fusion =
        fusion_of(lines, &lines->submatrices.before, last > 0 ? 0 : -1, lines->from_width);
    lines->store_fusion = fusion_of(lines, &lines->submatrices.after, last, lines->to_width);
    *bytes += allocated_bytes(lines);
    return WEFFT_OK;
}

static void clear_lines(void *table) {
    wf_plan_1d *lines = table;
    for (int i = 0; i < lines->stage_count; i++) {
        free(lines->stages[i].twiddles);
        free(lines->stages[i].roots);
    }
    if (lines->foreign_plan)
        lines->format.engine->destroy(lines->foreign_plan, lines->format.single);
    wf_submatrices_free(&lines->submatrices);
    free(lines->position);
    free(lines->real_twiddles);
}

wf_table_request wf_pass_table_request(const wf_table_type *type, const wf_pass *pass,
                                       wefft_direction direction, const wf_line_format *format,
                                       const void *recipe) {
    return (wf_table_request){type,
                              {pass->length, pass->kind, pass->r2r_kind, pass->is_orthogonal,
                               pass->points, pass->modes, pass->interleaves, direction,
                               format->single, format->lanes, (intptr_t)format->engine},
                              recipe};
}

wf_fourier_recipe wf_fourier_recipe_of(const wf_pass *pass, wefft_direction direction,
                                       const wf_line_format *format) {
    int64_t points = wf_pass_points(pass);
    return (wf_fourier_recipe){
        points,           direction, format->single, points < pass->length, format->lanes / 2,
        pass->interleaves};
}

bool wf_suits_fourier_kernel(const wf_pass *pass) {
    wf_pass in_order = *pass;
    in_order.interleaves = false;
    int64_t points = wf_pass_points(pass);
    return wf_pass_is_plain(&in_order) && wf_has_small_factors(points, WF_LARGEST_PRIME_RADIX) &&
           !(points > WF_LARGEST_RADIX && wf_suits_rader(points));
}

/* Whoever refers to the lines' tables refers to their convolution's too, which so outlive them. */
wefft_status wf_plan_1d_make(const wf_pass *pass, wefft_direction direction,
                             const wf_line_format *format, wf_plan_1d *lines) {
    static const wf_table_type type = {sizeof(wf_plan_1d), fill_lines, clear_lines};
    int64_t points = wf_pass_points(pass);
    *lines = (wf_plan_1d){.format = *format,
                          .kind = pass->kind,
                          .length = pass->length,
                          .points = points,
                          .from_count = wf_pass_count(pass, wf_side_before(direction)),
                          .to_count = wf_pass_count(pass, wf_side_after(direction)),
                          .from_width = wf_width_before(pass),
                          .to_width = wf_width_after(pass),
                          .size = points,
                          .tile_entries = points + 1};
    if (!format->engine && wf_suits_fourier_kernel(pass)) {
        wf_fourier_recipe recipe = wf_fourier_recipe_of(pass, direction, format);
        WF_TRY(wf_acquire_fourier_plan(&recipe, format->account, &lines->tables));
        lines->fourier = wf_table_of(lines->tables);
        return WEFFT_OK;
    }
    if (!format->engine && !wf_has_small_factors(points, WF_LARGEST_RADIX))
        WF_TRY(acquire_convolution(lines));
    lines_recipe recipe = {pass, direction, lines};
    wf_table_request request = wf_pass_table_request(&type, pass, direction, format, &recipe);
    WF_TRY(wf_table_acquire(&request, format->account, &lines->tables));
    wf_plan_1d own = *(const wf_plan_1d *)wf_table_of(lines->tables);
    own.format = *format;
    own.tables = lines->tables;
    own.convolution_tables = lines->convolution_tables;
    *lines = own;
    return WEFFT_OK;
}

void wf_plan_1d_free(wf_plan_1d *lines) {
    wf_table_release(lines->tables);
    wf_table_release(lines->convolution_tables);
    *lines = (wf_plan_1d){0};
}
