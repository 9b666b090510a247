/* The shared tables of a four-step pass. Only Bluestein's are as long as the line. */
#include "host/four_step/four_step_parts.h"

#include "core/error.h"
#include "core/pages.h"
#include "core/room.h"

/* The tables are filled before the runner checks the workspace, and may not fit themselves. */
static wefft_status check_room(const wf_four_step_pass *pass) {
    double copies = wf_is_padded(pass) ? 3.5 : pass->levels_are_in_place ? 1 : 2;
    return wf_check_room(copies * 2 * (double)pass->scalar_bytes * (double)pass->size,
                         "a long line");
}

static wefft_status fill_maps(const void *recipe, void *table, int64_t *bytes) {
    const wf_four_step_pass *pass = recipe;
    WF_TRY(check_room(pass));
    return wf_four_step_maps_make(&pass->request.pass, pass->request.direction, table, bytes);
}

static void clear_maps(void *table) {
    wf_four_step_maps_free(table);
}

wefft_status wf_acquire_maps(wf_four_step_pass *pass) {
    static const wf_table_type type = {sizeof(wf_four_step_maps), fill_maps, clear_maps};
    const wf_pass_request *wanted = &pass->request;
    wf_table_request request =
        wf_pass_table_request(&type, &wanted->pass, wanted->direction, &wanted->format, pass);
    WF_TRY(wf_table_acquire(&request, wanted->format.account, &pass->references[0]));
    pass->maps = wf_table_of(pass->references[0]);
    return WEFFT_OK;
}

/* One mapping holds the spectrum, and then the chirp. */
typedef struct {
    wf_chirp_tables tables;
    size_t bytes;
} chirp_memory;

static void set_entry(const wf_four_step_pass *pass, void *entries, int64_t index,
                      wf_complex value) {
    if (pass->request.format.single) {
        ((float *)entries)[2 * index] = (float)value.re;
        ((float *)entries)[2 * index + 1] = (float)value.im;
    } else {
        ((wf_complex *)entries)[index] = value;
    }
}

static wf_complex entry_at(const wf_four_step_pass *pass, const void *entries, int64_t index) {
    const float *singles = entries;
    return pass->request.format.single ? (wf_complex){singles[2 * index], singles[2 * index + 1]}
                                       : ((const wf_complex *)entries)[index];
}

/* The conjugate chirp runs from both ends of the padded length, and has zeros between. */
static wefft_status write_chirp(const wf_four_step_pass *pass, const wf_chirp_tables *tables) {
    int64_t order = 2 * pass->points;
    wf_root_sequence roots;
    wefft_status status =
        wf_root_sequence_make((wf_sequence_terms){order, 0, 1, order, 1}, &roots, &(int64_t){0});
    for (int64_t j = 0, square = 0; j < pass->points && status == WEFFT_OK; j++) {
        wf_complex value = wf_sequence_term(&roots, square);
        set_entry(pass, tables->chirp, j, value);
        value.im = -value.im;
        set_entry(pass, tables->spectrum, j, value);
        set_entry(pass, tables->spectrum, j > 0 ? pass->size - j : 0, value);
        square += 2 * j + 1;
        square -= square >= order ? order : 0;
    }
    wf_root_sequence_free(&roots);
    return status;
}

/* The levels take a small part of the time of a transform in extended precision. The spectrum is
 * even, so the mean of its two halves has less of their error. */
static wefft_status transform_chirp(const wf_four_step_pass *pass, char *spectrum) {
    size_t bytes = (size_t)(wf_four_step_pass_scratch_bytes(pass) - pass->transposed_offset);
    void *scratch = NULL;
    WF_TRY(wf_pages_map(-1, bytes, &scratch));
    wf_run_levels(&(wf_line_job){pass, scratch,
                                 (char *)scratch + (pass->levels_offset - pass->transposed_offset),
                                 spectrum, .entries = spectrum});
    wf_pages_unmap(scratch, bytes);
    double divisor = 2 * (double)pass->size;
    for (int64_t k = 0; 2 * k <= pass->size; k++) {
        int64_t opposite = k > 0 ? pass->size - k : 0;
        wf_complex a = entry_at(pass, spectrum, k), b = entry_at(pass, spectrum, opposite);
        wf_complex mean = {(a.re + b.re) / divisor, (a.im + b.im) / divisor};
        set_entry(pass, spectrum, k, mean);
        set_entry(pass, spectrum, opposite, mean);
    }
    return WEFFT_OK;
}

static wefft_status fill_chirp(const void *recipe, void *table, int64_t *bytes) {
    const wf_four_step_pass *pass = recipe;
    chirp_memory *self = table;
    void *memory = NULL;
    self->bytes = (size_t)(pass->line_bytes + 2 * pass->points * pass->scalar_bytes);
    WF_TRY(wf_pages_map(-1, self->bytes, &memory));
    *bytes += (int64_t)self->bytes;
    self->tables = (wf_chirp_tables){(char *)memory + pass->line_bytes, memory};
    WF_TRY(write_chirp(pass, &self->tables));
    return transform_chirp(pass, memory);
}

static void clear_chirp(void *table) {
    chirp_memory *self = table;
    wf_pages_unmap(self->tables.spectrum, self->bytes);
}

wefft_status wf_acquire_chirp(wf_four_step_pass *pass) {
    static const wf_table_type type = {sizeof(chirp_memory), fill_chirp, clear_chirp};
    const wf_pass_request *wanted = &pass->request;
    wf_table_request request = {
        &type, {pass->points, (intptr_t)wanted->kernel, (intptr_t)wanted->format.engine}, pass};
    WF_TRY(wf_table_acquire(&request, wanted->format.account, &pass->references[1]));
    pass->bluestein = &((const chirp_memory *)wf_table_of(pass->references[1]))->tables;
    return WEFFT_OK;
}
