/* The tables that the sweep kernel reads for one pass, on the GPU. */
#ifndef WF_CUDA_BUILTIN_SWEEP_TABLES_H
#define WF_CUDA_BUILTIN_SWEEP_TABLES_H

#include "cuda/builtin/sweep_variant.h"

typedef struct wf_shared_table wf_shared_table;

enum { WF_MOST_SWEEP_TABLES = 4 };

/* Starts zeroed. A plan's equal tables share their memory. */
typedef struct {
    int count;
    wf_shared_table *held[WF_MOST_SWEEP_TABLES];
    wf_sweep_constants addresses;
} wf_sweep_tables;

/* Whatever the status, the tables are passed to wf_sweep_tables_free. */
wefft_status wf_sweep_tables_make(wf_sweep_tables *tables, wf_device *device, const wf_pass *pass,
                                  bool is_single);

/* Likewise, those of the twiddle of a sweep's first pass, if it has one. */
wefft_status wf_sweep_tables_add_twiddle(wf_sweep_tables *tables, wf_device *device,
                                         const wf_sweep *sweep);

void wf_sweep_tables_free(wf_sweep_tables *tables, wf_device *device);

#endif
