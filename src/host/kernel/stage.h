/* One stage of butterflies, as stages.c asks radices.c for it. */
#ifndef WF_HOST_KERNEL_STAGE_H
#define WF_HOST_KERNEL_STAGE_H

#include "host/kernel/parts.h"

#define run_butterflies WF_OWN(run_butterflies)

/* Gathering and scattering meet memory, and apply a map that only moves scalars. */
typedef enum { GATHERING, TWIDDLED, LAST, SCATTERING } stage_variant;

typedef struct {
    const wf_plan_1d *lines;
    const wf_butterflies *stage;
    complex_vector *tile;
    int64_t begin, end; /* the entries to work on */
    const tile_source *source;
    const tile_target *target;
    wf_traffic *traffic;
} stage_work;

/* A radix above the unrolled ones is always TWIDDLED. */
void run_butterflies(const stage_work *work, stage_variant variant);

#endif
