/* Bit-exact copies between strided arrays on the host. */
#include "host/sweep/copy.h"

#include "core/sizes.h"
#include "geometry/copy_shape.h"

#include <string.h>

/* A transposition moves squares of this many bytes a side, which stay in the first-level cache. */
enum { SQUARE_BYTES = 256, LEAST_NONTEMPORAL_BYTES = 256 };

/* A large one moves tiles of so many rows of the target. */
enum { TILE_ROWS = 16, TILE_ROW_BYTES = 256, TILE_PITCH = TILE_ROW_BYTES + WF_CACHE_LINE };

/* The two loops that are innermost. Strides are in bytes. */
typedef struct {
    int64_t count[2], from_stride[2], to_stride[2];
} sheet;

static inline __attribute__((always_inline)) void copy_squares(const sheet *loops, const char *from,
                                                               char *to, int64_t bytes) {
    const sheet s = *loops;
    int64_t side = SQUARE_BYTES / bytes;
    for (int64_t outer = 0; outer < s.count[1]; outer += side)
        for (int64_t inner = 0; inner < s.count[0]; inner += side) {
            int64_t inner_end = wf_min(s.count[0], inner + side);
            for (int64_t j = outer; j < wf_min(s.count[1], outer + side); j++)
                for (int64_t i = inner; i < inner_end; i++)
                    memcpy(to + j * s.to_stride[1] + i * s.to_stride[0],
                           from + j * s.from_stride[1] + i * s.from_stride[0], (size_t)bytes);
        }
}

/* Each tile is turned in the first-level cache, so that both arrays are met in runs and the target
 * is stored non-temporally. The source's runs go on in the next tile, and the first column of tiles
 * is narrowed so that the others begin on a cache line. */
static inline __attribute__((always_inline)) void
transpose_nontemporal(const sheet *loops, const char *from, char *to, int64_t bytes,
                      const wf_host_kernel *nontemporal_kernel) {
    _Alignas(WF_CACHE_LINE) char tile[TILE_ROWS * TILE_PITCH];
    const sheet s = *loops;
    int64_t misplaced = (int64_t)((uintptr_t)to % WF_CACHE_LINE) / bytes;
    for (int64_t left = 0, right = 0; left < s.count[0]; left = right) {
        right = wf_min(s.count[0], left + TILE_ROW_BYTES / bytes - (left == 0 ? misplaced : 0));
        for (int64_t top = 0; top < s.count[1]; top += TILE_ROWS) {
            int64_t rows = wf_min(TILE_ROWS, s.count[1] - top);
            int64_t to_next_tile = top + TILE_ROWS < s.count[1]
                                       ? TILE_ROWS * bytes
                                       : (right - left) * s.from_stride[0] - top * bytes;
            for (int64_t i = left; i < right; i++) {
                const char *run = from + i * s.from_stride[0] + top * bytes;
                for (int64_t line = 0; line < TILE_ROWS * bytes; line += WF_CACHE_LINE)
                    __builtin_prefetch(run + to_next_tile + line, 0, 2);
                for (int64_t j = 0; j < rows; j++)
                    memcpy(tile + j * TILE_PITCH + (i - left) * bytes, run + j * bytes,
                           (size_t)bytes);
            }
            char *corner = to + top * s.to_stride[1] + left * bytes;
            wf_outflow outflow = {{tile, rows, TILE_PITCH, (right - left) * bytes},
                                  .to = corner,
                                  .to_pitch = s.to_stride[1]};
            nontemporal_kernel->drain(
                &(wf_nontemporal_flow){.outflow = &outflow, .outflows_end = &outflow + 1});
        }
    }
}

static inline __attribute__((always_inline)) void
transpose(const sheet *loops, const char *from, char *to, int64_t bytes,
          const wf_host_kernel *nontemporal_kernel) {
    if (nontemporal_kernel && loops->to_stride[0] == bytes && loops->from_stride[1] == bytes &&
        wf_min(loops->count[0], loops->count[1]) * bytes >= LEAST_NONTEMPORAL_BYTES)
        transpose_nontemporal(loops, from, to, bytes, nontemporal_kernel);
    else
        copy_squares(loops, from, to, bytes);
}

static void copy_runs(const sheet *loops, const char *from, char *to,
                      const wf_host_kernel *nontemporal_kernel) {
    int64_t bytes = loops->count[0] * loops->to_stride[0];
    if (nontemporal_kernel && bytes >= LEAST_NONTEMPORAL_BYTES) {
        wf_outflow outflow = {{from, loops->count[1], loops->from_stride[1], bytes},
                              .to = to,
                              .to_pitch = loops->to_stride[1]};
        nontemporal_kernel->drain(
            &(wf_nontemporal_flow){.outflow = &outflow, .outflows_end = &outflow + 1});
        return;
    }
    for (int64_t j = 0; j < loops->count[1]; j++)
        memcpy(to + j * loops->to_stride[1], from + j * loops->from_stride[1], (size_t)bytes);
}

static void copy_sheet(const sheet *loops, const char *from, char *to, int64_t element_bytes,
                       const wf_host_kernel *nontemporal_kernel) {
    if (loops->from_stride[0] == element_bytes && loops->to_stride[0] == element_bytes)
        copy_runs(loops, from, to, nontemporal_kernel);
    else if (element_bytes == 16)
        transpose(loops, from, to, 16, nontemporal_kernel);
    else if (element_bytes == 8)
        transpose(loops, from, to, 8, nontemporal_kernel);
    else
        transpose(loops, from, to, 4, nontemporal_kernel);
}

static void swap(int64_t *a, int64_t *b) {
    int64_t first = *a;
    *a = *b;
    *b = first;
}

/* Loop 0 follows the target. Loop 1 should follow the source, so that both use whole lines. */
static void bring_in_source_loop(wf_copy_shape *shape) {
    int fastest = 0;
    for (int i = 1; i < shape->loops; i++)
        if (shape->from_stride[i] < shape->from_stride[fastest])
            fastest = i;
    if (fastest > 1) {
        swap(&shape->count[1], &shape->count[fastest]);
        swap(&shape->from_stride[1], &shape->from_stride[fastest]);
        swap(&shape->to_stride[1], &shape->to_stride[fastest]);
    }
}

void wf_copy_region(const wf_array *from, const wf_array *to, const wf_region *region,
                    int64_t element_bytes, const wf_host_kernel *nontemporal_kernel) {
    int64_t volume = wf_region_volume(region);
    if (volume == 0)
        return;
    wf_copy_shape shape = wf_copy_shape_of(region->count, from->view->stride, to->view->stride);
    bring_in_source_loop(&shape);
    sheet loops;
    for (int i = 0; i < 2; i++) {
        loops.count[i] = shape.count[i];
        loops.from_stride[i] = shape.from_stride[i] * element_bytes;
        loops.to_stride[i] = shape.to_stride[i] * element_bytes;
    }
    wf_copy_cursor at = {.from = wf_view_offset(from->view, region),
                         .to = wf_view_offset(to->view, region)};
    for (int64_t left = volume; left > 0; left -= loops.count[0] * loops.count[1]) {
        copy_sheet(&loops, from->first + at.from * element_bytes, to->first + at.to * element_bytes,
                   element_bytes, nontemporal_kernel);
        wf_copy_advance(&shape, 2, &at);
    }
}
