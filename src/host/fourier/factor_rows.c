/* Filling the factor rows of a pass's twiddle. */
#include "host/fourier/factor_rows.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

wf_factor_rows wf_shape_factor_rows(int64_t points, int64_t lines, bool single) {
    int64_t block = 1;
    while (2 * block * block <= points)
        block *= 2;
    int64_t cache_lines = wf_divide_up(lines * (single ? 8 : 16), WF_CACHE_LINE) + 1;
    return (wf_factor_rows){block, block + wf_divide_up(points, block),
                            (cache_lines | 1) * WF_CACHE_LINE, single, NULL};
}

void wf_fill_factor_rows(const wf_twiddles *twiddles, const wf_factor_rows *rows, int64_t first,
                         int64_t step, int64_t lines, char *to) {
    const wf_twiddles own = *twiddles;
    int64_t mask = ((int64_t)1 << own.shift) - 1, size = rows->single ? 8 : 16;
    for (int64_t row = 0; row < rows->count; row++, to += rows->pitch) {
        int64_t k = row < rows->block ? row : (row - rows->block) * rows->block;
        for (int64_t line = 0, power = k * first; line < lines; line++, power += k * step) {
            const double *low = &own.low[2 * (power & mask)];
            const double *high = &own.high[2 * (power >> own.shift)];
            double root[] = {high[0] + (low[0] * high[0] - low[1] * high[1]),
                             high[1] + (low[0] * high[1] + low[1] * high[0])};
            if (size == sizeof root)
                memcpy(to + line * size, root, sizeof root);
            else
                memcpy(to + line * size, (float[]){(float)root[0], (float)root[1]},
                       sizeof(float[2]));
        }
        memset(to + lines * size, 0, WF_CACHE_LINE);
    }
}

typedef struct {
    const wf_twiddles *twiddles;
    const wf_factor_rows *rows;
    int64_t lines;
} table_recipe;

static wefft_status fill_table(const void *recipe, void *table, int64_t *bytes) {
    const table_recipe *self = recipe;
    int64_t size = self->rows->count * self->rows->pitch;
    char *to = *(void **)table = aligned_alloc(WF_CACHE_LINE, (size_t)size);
    if (!to)
        return wf_out_of_memory("the twiddle factors");
    *bytes += size;
    wf_fill_factor_rows(self->twiddles, self->rows, 0, 1, self->lines, to);
    return WEFFT_OK;
}

static void clear_table(void *table) {
    free(*(void **)table);
}

/* The twiddles are shared, and outlive the table, so their address stands for them. */
wefft_status wf_acquire_factor_table(const wf_twiddles *twiddles, int64_t lines,
                                     wf_table_account *account, wf_factor_rows *rows,
                                     wf_table_reference **reference) {
    static const wf_table_type type = {sizeof(void *), fill_table, clear_table};
    wf_table_request request = {
        &type,
        {(intptr_t)twiddles->low, lines, rows->block, rows->count, rows->single},
        &(table_recipe){twiddles, rows, lines}};
    WF_TRY(wf_table_acquire(&request, account, reference));
    rows->table = *(void *const *)wf_table_of(*reference);
    return WEFFT_OK;
}
