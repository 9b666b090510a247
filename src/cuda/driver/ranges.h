/* Ranges for NVIDIA's profilers, in the NVTX domain "Wefft". They need no GPU, and do nothing
 * without a profiler, or in a build without NVTX's headers. */
#ifndef WF_CUDA_DRIVER_RANGES_H
#define WF_CUDA_DRIVER_RANGES_H

#include <stdint.h>

/* Ranges may overlap, and end on another thread. The name is copied. */
uint64_t wf_range_begin(const char *name);
void wf_range_end(uint64_t range);

#endif
