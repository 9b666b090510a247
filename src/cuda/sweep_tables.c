/* Computes twiddles and line maps in the sweep kernel's layout, and shares equal ones. */
#include "cuda/sweep_tables.h"

#include "core/roots.h"
#include "core/sizes.h"
#include "platform/line_maps.h"

#include <stdlib.h>
#include <string.h>

struct wf_shared_table {
    wf_shared_table *next;
    int64_t users;
    wf_memory memory;
    char contents[];
};

typedef struct {
    wf_sweep_tables *tables;
    wf_device *device;
    bool is_single;
} maker;

static wefft_status share(const maker *self, const void *contents, int64_t bytes,
                          const void **address) {
    wf_device *device = self->device;
    wf_shared_table *table = device->shared_tables;
    while (table && (table->memory.bytes != (size_t)bytes ||
                     memcmp(table->contents, contents, (size_t)bytes) != 0))
        table = table->next;
    wefft_status status = WEFFT_OK;
    if (!table) {
        table = calloc(1, sizeof *table + (size_t)bytes);
        if (!table)
            return wf_out_of_memory("the tables of a line");
        memcpy(table->contents, contents, (size_t)bytes);
        table->next = device->shared_tables;
        device->shared_tables = table;
        status = wf_device_add_table(device, contents, bytes, &table->memory);
    }
    table->users++;
    self->tables->held[self->tables->count++] = table;
    *address = table->memory.address;
    return status;
}

/* Stage by stage, as stages.cuh reads them. Returns their number, which is below 3 * points. */
static int64_t write_twiddles(const wf_pass *pass, const wf_roots *roots, bool is_single,
                              void *table) {
    wf_radices radices = wf_radices_of(pass);
    int64_t count = 0;
    int64_t done = 1;
    for (int i = 0; i < radices.count; done *= radices.radix[i++]) {
        int radix = radices.radix[i];
        int64_t unit = roots->order / (done * radix);
        bool is_looped = radix > WF_LARGEST_UNROLLED_RADIX;
        for (int64_t r = !is_looped; r < radix; r++)
            for (int64_t k = 0; k < done; k++)
                wf_table_set(table, is_single, count++,
                             wf_root(roots, unit * (is_looped ? r * done + k : r * k)));
    }
    return count;
}

static int64_t write_real_twiddles(const wf_roots *roots, bool is_single, void *table) {
    int64_t count = roots->order / 4 + 1;
    for (int64_t k = 0; k < count; k++) {
        wf_exact root = wf_root(roots, k);
        wf_table_set(table, is_single, k, (wf_exact){root.im, -root.re});
    }
    return count;
}

static wefft_status share_twiddles(const maker *self, const wf_pass *pass,
                                   wf_sweep_arguments *arguments) {
    int64_t points = wf_pass_points(pass);
    int64_t bytes = wf_element_bytes(wf_type_of(self->is_single, true));
    void *table = wf_table_allocate(3 * points, self->is_single);
    if (!table)
        return wf_out_of_memory("the tables of a line");
    wf_roots roots = {0};
    wefft_status status = wf_roots_make(2 * points, &roots);
    if (status == WEFFT_OK && points > 1)
        status = share(self, table, bytes * write_twiddles(pass, &roots, self->is_single, table),
                       arguments->twiddles);
    if (status == WEFFT_OK && wf_line_form_of(pass) == WF_EVEN_REAL_FORM)
        status = share(self, table, bytes * write_real_twiddles(&roots, self->is_single, table),
                       arguments->real_twiddles);
    arguments->twiddles[1] = arguments->twiddles[0];
    arguments->real_twiddles[1] = arguments->real_twiddles[0];
    wf_roots_free(&roots);
    free(table);
    return status;
}

static wefft_status share_map(const maker *self, const wf_line_map *map, wf_sweep_map *shared) {
    int64_t count = map->rows * map->terms;
    WF_TRY(share(self, map->column, count * (int64_t)sizeof *map->column, &shared->column));
    if (!self->is_single)
        return share(self, map->factor, count * (int64_t)sizeof *map->factor, &shared->factor);
    float *factors = calloc((size_t)count, sizeof *factors);
    if (!factors)
        return wf_out_of_memory("the tables of a line");
    for (int64_t i = 0; i < count; i++)
        factors[i] = (float)map->factor[i];
    wefft_status status = share(self, factors, count * (int64_t)sizeof *factors, &shared->factor);
    free(factors);
    return status;
}

wefft_status wf_sweep_tables_make(wf_sweep_tables *tables, wf_device *device, wf_sweep_form *form,
                                  wf_sweep_arguments *arguments) {
    maker self = {tables, device, form->is_single};
    WF_TRY(share_twiddles(&self, &form->pass, arguments));
    if (wf_line_form_of(&form->pass) != WF_MAPPED_FORM)
        return WEFFT_OK;
    wf_line_maps maps = {0};
    wefft_status status = wf_line_maps_make(&form->pass, form->direction, &maps);
    if (status == WEFFT_OK)
        status = share_map(&self, &maps.before, &arguments->before);
    if (status == WEFFT_OK)
        status = share_map(&self, &maps.after, &arguments->after);
    form->terms[0] = maps.before.terms;
    form->terms[1] = maps.after.terms;
    wf_line_maps_free(&maps);
    return status;
}

void wf_sweep_tables_free(wf_sweep_tables *tables, wf_device *device) {
    while (tables->count > 0) {
        wf_shared_table *table = tables->held[--tables->count];
        if (--table->users > 0)
            continue;
        wf_shared_table **link = &device->shared_tables;
        while (*link != table)
            link = &(*link)->next;
        *link = table->next;
        wf_device_drop_table(device, &table->memory);
        free(table);
    }
}
