/* Computes the Fourier and the r2r twiddles in the sweep kernel's layout, and shares equal ones. */
#include "cuda/builtin/sweep_tables.h"

#include "core/room.h"
#include "core/roots.h"
#include "core/sizes.h"
#include "platform/line_maps.h"
#include "platform/twiddles.h"

#include <stdlib.h>
#include <string.h>

typedef enum { STAGES, POWERS, LOW_TWIDDLES, HIGH_TWIDDLES } table_kind;

/* All that bears on a table. It has no padding, and is compared as bytes. */
typedef struct {
    int64_t kind, is_single;
    int64_t order, first, step; /* of the roots; a step of -1 is the backward direction */
    int64_t count;
} table_key;

struct wf_shared_table {
    wf_counted counted;
    table_key key;
    wf_memory memory;
};

/* Fills a table of key->count entries. */
typedef wefft_status table_writer(const table_key *key, const void *context, void *entries);

typedef struct {
    wf_sweep_tables *tables;
    wf_device *device;
} maker;

static int64_t entry_bytes(const table_key *key) {
    return wf_element_bytes(wf_type_of(key->is_single, true));
}

static bool has_key(const void *table, const void *key) {
    return memcmp(&((const wf_shared_table *)table)->key, key, sizeof(table_key)) == 0;
}

static wefft_status fill(wf_shared_table *table, wf_device *device, table_writer *write,
                         const void *context) {
    const table_key *key = &table->key;
    WF_TRY(wf_check_room((double)(key->count * entry_bytes(key)), "the tables of a line"));
    void *entries = wf_table_allocate(key->count, key->is_single);
    wefft_status status =
        entries ? write(key, context, entries) : wf_out_of_memory("the tables of a line");
    if (status == WEFFT_OK)
        status =
            wf_device_add_table(device, entries, key->count * entry_bytes(key), &table->memory);
    free(entries);
    return status;
}

static wefft_status share(const maker *self, table_key key, table_writer *write,
                          const void *context, const void **address) {
    wf_device *device = self->device;
    wf_shared_table *table = wf_counted_share(device->shared_tables, has_key, &key);
    wefft_status status = WEFFT_OK;
    if (!table) {
        table = malloc(sizeof *table);
        if (!table)
            return wf_out_of_memory("the tables of a line");
        *table = (wf_shared_table){.key = key};
        wf_counted_add(&device->shared_tables, &table->counted);
        status = fill(table, device, write, context);
    }
    self->tables->held[self->tables->count++] = table;
    *address = table->memory.address;
    return status;
}

/* As Stages::compute reads them, in as many entries as the radices' product, `length`. */
static wefft_status write_twiddles(const wf_cuda_radices *radices, bool reverses, int64_t length,
                                   bool is_single, void *entries) {
    wf_roots roots;
    wefft_status status = wf_roots_make(length, &roots);
    int64_t done = 1;
    for (int i = 0; i < radices->count && status == WEFFT_OK; i++) {
        int radix = radices->radix[reverses ? radices->count - 1 - i : i];
        int64_t unit = length / (done * radix);
        for (int64_t r = 1; r < radix; r++)
            for (int64_t k = 0; k < done; k++)
                wf_table_set(entries, is_single, r * done + k, wf_root(&roots, unit * r * k));
        done *= radix;
    }
    wf_roots_free(&roots);
    return status;
}

/* The twiddles before the rough factor's stage, times any chirp. */
static wefft_status write_weights(const wf_cuda_stages *stages, bool is_single, void *entries) {
    int64_t smooth = stages->points / stages->rough;
    wf_roots roots;
    wefft_status status = wf_roots_make(2 * stages->points, &roots);
    for (int64_t r = 0; r < stages->rough && status == WEFFT_OK; r++) {
        int64_t chirp = wf_is_rader(stages) ? 0 : r * r % (2 * stages->rough) * smooth;
        for (int64_t k = 0; k < smooth; k++)
            wf_table_set(entries, is_single, r * smooth + k, wf_root(&roots, 2 * r * k + chirp));
    }
    wf_roots_free(&roots);
    return status;
}

/* The entries after the filter. A chirp that is the weights too is not repeated. */
static int64_t count_powers_or_chirp(const wf_cuda_stages *stages) {
    return wf_is_rader(stages) || stages->rough < stages->points ? stages->rough : 0;
}

static wefft_status write_filter(const wf_cuda_stages *stages, const table_key *key,
                                 char *entries) {
    void *spectrum = NULL, *chirp = NULL;
    int32_t *powers = NULL;
    wefft_status status =
        wf_is_rader(stages)
            ? wf_make_cycle(stages->rough, key->is_single, &powers, &spectrum)
            : wf_make_chirp(stages->rough, stages->cycle, key->is_single, &chirp, &spectrum);
    size_t bytes = (size_t)(stages->cycle * entry_bytes(key));
    if (status == WEFFT_OK)
        memcpy(entries, spectrum, bytes);
    if (status == WEFFT_OK && powers) {
        powers[stages->cycle] = 1;
        memcpy(entries + bytes, powers, (size_t)stages->rough * sizeof *powers);
    } else if (status == WEFFT_OK && chirp) {
        memcpy(entries + bytes, chirp, (size_t)(count_powers_or_chirp(stages) * entry_bytes(key)));
    }
    free(spectrum);
    free(chirp);
    free(powers);
    return status;
}

/* In the order in which kernels/convolution.cuh's Table finds them. */
static wefft_status write_stages(const table_key *key, const void *context, void *entries) {
    const wf_cuda_stages *stages = context;
    int64_t smooth = stages->points / stages->rough, cycle_bytes = stages->cycle * entry_bytes(key);
    WF_TRY(write_twiddles(&stages->smooth, false, smooth, key->is_single, entries));
    if (stages->rough == 1)
        return WEFFT_OK;
    char *weights = (char *)entries + smooth * entry_bytes(key);
    char *cycles = weights + stages->points * entry_bytes(key);
    WF_TRY(write_weights(stages, key->is_single, weights));
    for (int way = WF_FORWARD_TWIDDLES; way <= WF_BACKWARD_TWIDDLES; way++)
        WF_TRY(write_twiddles(&stages->forward, way == WF_BACKWARD_TWIDDLES, stages->cycle,
                              key->is_single, cycles + way * cycle_bytes));
    return write_filter(stages, key, cycles + WF_FILTER * cycle_bytes);
}

static int64_t count_stage_entries(const wf_cuda_stages *stages) {
    if (stages->rough == 1)
        return stages->points;
    return stages->points / stages->rough + stages->points + WF_POWERS_OR_CHIRP * stages->cycle +
           count_powers_or_chirp(stages);
}

/* Entry k is the root to the power first + step * k. */
static wefft_status write_powers(const table_key *key, const void *context, void *entries) {
    (void)context;
    wf_roots roots;
    wefft_status status = wf_roots_make(key->order, &roots);
    for (int64_t k = 0; k < key->count && status == WEFFT_OK; k++)
        wf_table_set(entries, key->is_single, k, wf_root(&roots, key->first + key->step * k));
    wf_roots_free(&roots);
    return status;
}

wefft_status wf_sweep_tables_make(wf_sweep_tables *tables, wf_device *device, const wf_pass *pass,
                                  bool is_single) {
    maker self = {tables, device};
    wf_sweep_constants *addresses = &tables->addresses;
    wf_cuda_stages stages = wf_cuda_stages_of(pass);
    int64_t points = stages.points;
    int family = wf_pass_family(pass);
    WF_TRY(share(&self,
                 (table_key){STAGES, is_single, points, .count = count_stage_entries(&stages)},
                 write_stages, &stages, addresses->twiddles));
    /* A quarter turn on, for the factor -i. */
    if (wf_line_variant_of(pass) == WF_EVEN_REAL_VARIANT)
        WF_TRY(share(&self, (table_key){POWERS, is_single, 4 * points, points, 2, points / 2 + 1},
                     write_powers, NULL, addresses->real_twiddles));
    addresses->twiddles[1] = addresses->twiddles[0];
    addresses->real_twiddles[1] = addresses->real_twiddles[0];
    table_key r2r = {POWERS, is_single, 8 * pass->length, 1, 4, points + 1};
    if (family == 4)
        WF_TRY(share(&self, r2r, write_powers, NULL, &addresses->r2r_twiddles[1]));
    r2r.first = 0;
    r2r.step = family == 4 && pass->length % 2 == 0 ? 4 : 2;
    if (family == 2 || family == 4)
        WF_TRY(share(&self, r2r, write_powers, NULL, &addresses->r2r_twiddles[0]));
    return WEFFT_OK;
}

static wefft_status copy_entries(const table_key *key, const void *context, void *entries) {
    memcpy(entries, context, (size_t)(key->count * entry_bytes(key)));
    return WEFFT_OK;
}

wefft_status wf_sweep_tables_add_twiddle(wf_sweep_tables *tables, wf_device *device,
                                         const wf_sweep *sweep) {
    int64_t order = sweep->passes[0].twiddle.order;
    if (!order)
        return WEFFT_OK;
    maker self = {tables, device};
    wf_twiddle_tables *addresses = &tables->addresses.four_step;
    if (sweep->is_single) {
        uint64_t turn = (UINT64_MAX - (uint64_t)order / 2) / (uint64_t)order + 1;
        addresses->turn = sweep->direction == WEFFT_FORWARD ? -turn : turn;
        return WEFFT_OK;
    }
    wf_twiddles made;
    wefft_status status = wf_twiddles_make(order, sweep->direction, NULL, &made);
    table_key key = {LOW_TWIDDLES, .order = order,
                     .step = sweep->direction == WEFFT_FORWARD ? 1 : -1,
                     .count = (int64_t)1 << made.shift};
    addresses->shift = made.shift;
    if (status == WEFFT_OK)
        status = share(&self, key, copy_entries, made.low, &addresses->low);
    key.kind = HIGH_TWIDDLES;
    if (status == WEFFT_OK)
        status = share(&self, key, copy_entries, made.high, &addresses->high);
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
