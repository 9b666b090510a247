/* The planes in which a sweep holds its data between moves. */
#ifndef WF_HOST_SWEEP_PLANES_H
#define WF_HOST_SWEEP_PLANES_H

#include "host/sweep/compiled_sweep.h"

/* Gives each move but the last its plane, for chunks up to the size of `source`. Returns the bytes
 * of them all. */
int64_t wf_lay_out_planes(wf_compiled_sweep *compiled, const wf_view *source, int64_t cache_bytes);

int64_t wf_plane_count(const wf_compiled_sweep *compiled, const wf_region *chunk);

/* The part of the chunk's source that a plane takes. Planes follow `order`. */
wf_region wf_plane_region(const wf_compiled_sweep *compiled, const wf_region *chunk,
                          const wf_axis_order *order, int64_t index);

/* The memory of a plane's part of the source; no rows, if it is not one list of them. */
wf_rows wf_plane_rows(const wf_array *source, wefft_type type, const wf_region *plane);

#endif
