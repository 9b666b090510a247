/* Making the tables of the four-step method's twiddle factors. */
#include "host/twiddles.h"

#include "core/error.h"
#include "core/roots.h"

#include <stdlib.h>

wefft_status wf_twiddles_make(int64_t order, wefft_direction direction, wf_twiddles *twiddles) {
    wf_roots roots;
    wefft_status status = wf_roots_make(order, &roots);
    int64_t count = (int64_t)1 << roots.shift;
    *twiddles = (wf_twiddles){roots.shift, wf_table_allocate(count, false),
                              wf_table_allocate(count, false)};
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

void wf_twiddles_free(wf_twiddles *twiddles) {
    free(twiddles->low);
    free(twiddles->high);
    *twiddles = (wf_twiddles){0};
}
