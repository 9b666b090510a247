/* Making the tables of the four-step method's twiddle factors. */
#include "platform/twiddles.h"

#include "core/error.h"
#include "core/roots.h"

#include <stdlib.h>

typedef struct {
    int64_t order;
    wefft_direction direction;
} twiddle_recipe;

static wefft_status fill_twiddles(const void *recipe, void *table, int64_t *bytes) {
    const twiddle_recipe *wanted = recipe;
    wefft_direction direction = wanted->direction;
    wf_twiddles *twiddles = table;
    wf_roots roots;
    wefft_status status = wf_roots_make(wanted->order, &roots);
    int64_t count = (int64_t)1 << roots.shift;
    *twiddles = (wf_twiddles){roots.shift, wf_table_allocate(count, false),
                              wf_table_allocate(count, false), NULL};
    *bytes += 2 * count * (int64_t)sizeof(double[2]);
    if (status == WEFFT_OK && (!twiddles->low || !twiddles->high))
        status = wf_out_of_memory("the twiddle factors");
    for (int64_t i = 0; i < count && status == WEFFT_OK; i++) {
        wf_exact low = wf_directed_root(&roots, i, direction);
        wf_table_set(twiddles->low, false, i, (wf_exact){low.re - 1, low.im});
        wf_table_set(twiddles->high, false, i, wf_directed_root(&roots, i * count, direction));
    }
    wf_roots_free(&roots);
    return status;
}

static void clear_twiddles(void *table) {
    wf_twiddles *twiddles = table;
    free(twiddles->low);
    free(twiddles->high);
}

wefft_status wf_twiddles_make(int64_t order, wefft_direction direction, wf_table_account *account,
                              wf_twiddles *twiddles) {
    static const wf_table_type type = {sizeof(wf_twiddles), fill_twiddles, clear_twiddles};
    wf_table_request request = {&type, {order, direction}, &(twiddle_recipe){order, direction}};
    wf_table_reference *shared = NULL;
    *twiddles = (wf_twiddles){0};
    WF_TRY(wf_table_acquire(&request, account, &shared));
    *twiddles = *(const wf_twiddles *)wf_table_of(shared);
    twiddles->shared = shared;
    return WEFFT_OK;
}

void wf_twiddles_free(wf_twiddles *twiddles) {
    wf_table_release(twiddles->shared);
    *twiddles = (wf_twiddles){0};
}
