/* Computes the Fourier and the r2r twiddles in the sweep kernel's layout, and shares equal ones. */
#include "cuda/builtin/sweep_tables.h"

#include "core/roots.h"
#include "core/sizes.h"
#include "platform/line_maps.h"
#include "platform/twiddles.h"

#include <stdlib.h>
#include <string.h>

struct wf_shared_table {
    wf_counted counted;
    wf_memory memory;
    char contents[];
};

typedef struct {
    wf_sweep_tables *tables;
    wf_device *device;
    bool is_single;
} maker;

static bool has_contents(const void *thing, const void *wanted) {
    const wf_shared_table *table = thing;
    const wf_memory *contents = wanted;
    return table->memory.bytes == contents->bytes &&
           memcmp(table->contents, contents->address, contents->bytes) == 0;
}

static wefft_status share(const maker *self, const void *contents, int64_t bytes,
                          const void **address) {
    wf_device *device = self->device;
    wf_memory wanted = {.address = (void *)contents, .bytes = (size_t)bytes};
    wf_shared_table *table = wf_counted_share(device->shared_tables, has_contents, &wanted);
    wefft_status status = WEFFT_OK;
    if (!table) {
        table = calloc(1, sizeof *table + (size_t)bytes);
        if (!table)
            return wf_out_of_memory("the tables of a line");
        memcpy(table->contents, contents, (size_t)bytes);
        wf_counted_add(&device->shared_tables, &table->counted);
        status = wf_device_add_table(device, contents, bytes, &table->memory);
    }
    self->tables->held[self->tables->count++] = table;
    *address = table->memory.address;
    return status;
}

/* Stage by stage, as stages.cuh reads them. Returns their number, which is below 3 * points. */
static int64_t write_twiddles(const wf_pass *pass, const wf_roots *roots, bool is_single,
                              void *table) {
    wf_cuda_radices radices = wf_cuda_radices_of(pass);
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
                                   wf_sweep_constants *addresses) {
    int64_t points = wf_pass_points(pass);
    int64_t bytes = wf_element_bytes(wf_type_of(self->is_single, true));
    void *table = wf_table_allocate(3 * points, self->is_single);
    if (!table)
        return wf_out_of_memory("the tables of a line");
    wf_roots roots = {0};
    wefft_status status = wf_roots_make(2 * points, &roots);
    if (status == WEFFT_OK && points > 1)
        status = share(self, table, bytes * write_twiddles(pass, &roots, self->is_single, table),
                       addresses->twiddles);
    if (status == WEFFT_OK && wf_line_variant_of(pass) == WF_EVEN_REAL_VARIANT)
        status = share(self, table, bytes * write_real_twiddles(&roots, self->is_single, table),
                       addresses->real_twiddles);
    addresses->twiddles[1] = addresses->twiddles[0];
    addresses->real_twiddles[1] = addresses->real_twiddles[0];
    wf_roots_free(&roots);
    free(table);
    return status;
}

/* Entry k is the root to the power first + step * k, of eight times the length. */
static wefft_status share_r2r_twiddle(const maker *self, const wf_pass *pass, int64_t first,
                                      int64_t step, const void **address) {
    int64_t count = wf_pass_points(pass) + 1;
    void *table = wf_table_allocate(count, self->is_single);
    if (!table)
        return wf_out_of_memory("the tables of a line");
    wf_roots roots = {0};
    wefft_status status = wf_roots_make(8 * pass->length, &roots);
    for (int64_t k = 0; k < count && status == WEFFT_OK; k++)
        wf_table_set(table, self->is_single, k, wf_root(&roots, first + step * k));
    if (status == WEFFT_OK)
        status = share(self, table, count * wf_element_bytes(wf_type_of(self->is_single, true)),
                       address);
    wf_roots_free(&roots);
    free(table);
    return status;
}

wefft_status wf_sweep_tables_make(wf_sweep_tables *tables, wf_device *device, const wf_pass *pass,
                                  bool is_single) {
    maker self = {tables, device, is_single};
    wf_sweep_constants *addresses = &tables->addresses;
    int family = wf_pass_family(pass);
    WF_TRY(share_twiddles(&self, pass, addresses));
    if (family == 4)
        WF_TRY(share_r2r_twiddle(&self, pass, 1, 4, &addresses->r2r_twiddles[1]));
    if (family == 2 || family == 4)
        WF_TRY(share_r2r_twiddle(&self, pass, 0, family == 4 && pass->length % 2 == 0 ? 4 : 2,
                                 &addresses->r2r_twiddles[0]));
    return WEFFT_OK;
}

wefft_status wf_sweep_tables_add_twiddle(wf_sweep_tables *tables, wf_device *device,
                                         const wf_sweep *sweep) {
    if (!sweep->passes[0].twiddle.order)
        return WEFFT_OK;
    maker self = {tables, device, false};
    wf_twiddle_tables *addresses = &tables->addresses.four_step;
    wf_twiddles made;
    wefft_status status =
        wf_twiddles_make(sweep->passes[0].twiddle.order, sweep->direction, NULL, &made);
    int64_t bytes = wf_element_bytes(WEFFT_C128) << made.shift;
    addresses->shift = made.shift;
    if (status == WEFFT_OK)
        status = share(&self, made.low, bytes, &addresses->low);
    if (status == WEFFT_OK)
        status = share(&self, made.high, bytes, &addresses->high);
    wf_twiddles_free(&made);
    return status;
}

void wf_sweep_tables_free(wf_sweep_tables *tables, wf_device *device) {
    while (tables->count > 0) {
        wf_shared_table *table = tables->held[--tables->count];
        if (!wf_counted_drop(&device->shared_tables, &table->counted))
            continue;
        wf_device_drop_table(device, &table->memory);
        free(table);
    }
}
