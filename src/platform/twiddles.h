/* The twiddle factors between the two passes of the four-step method, in two short tables. */
#ifndef WF_PLATFORM_TWIDDLES_H
#define WF_PLATFORM_TWIDDLES_H

#include "core/tables.h"

/* With w the root of unity of their order, w^p is high[p >> shift] times 1 + low[p % (1 << shift)].
 * The low factors are near 1, so leaving that out spares their rounding. Both hold complex pairs.
 */
typedef struct {
    int shift;
    double *low, *high;
    wf_table_reference *shared;
} wf_twiddles;

/* Whatever the status, the tables are passed to wf_twiddles_free, which takes zeroed ones too. */
wefft_status wf_twiddles_make(int64_t order, wefft_direction direction, wf_table_account *account,
                              wf_twiddles *twiddles);
void wf_twiddles_free(wf_twiddles *twiddles);

#endif
