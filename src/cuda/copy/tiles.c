/* Launch shapes of the copy kernel: which can work, and how one cuts a copy into tiles. */
#include "cuda/copy/tiles.h"

#include "core/error.h"
#include "core/sizes.h"
#include "cuda/kernels/arguments.h"

/* A thread holds all of its elements in registers. */
enum { MOST_THREAD_ELEMENTS = 64 };

static bool is_power_of_two(int count) {
    return count > 0 && (count & (count - 1)) == 0;
}

int wf_log2_up(int64_t count) {
    int log2 = 0;
    while (((int64_t)1 << log2) < count)
        log2++;
    return log2;
}

/* The rule that the shape breaks, or NULL. */
static const char *fault_of(wf_launch_shape shape, int element_bytes) {
    int64_t area = (int64_t)shape.width * shape.height;
    if (!is_power_of_two(shape.width) || !is_power_of_two(shape.height) ||
        !is_power_of_two(shape.threads))
        return "width, height and threads must be powers of two";
    if (shape.threads < WF_WARP || shape.threads > WF_MOST_THREADS)
        return "a block has from 32 to 1024 threads";
    if (area < shape.threads || area > (int64_t)MOST_THREAD_ELEMENTS * shape.threads)
        return "a tile has from 1 to 64 elements for each thread";
    if (area * element_bytes > WF_MOST_TILE_BYTES)
        return "a tile holds at most 32 KiB";
    return NULL;
}

bool wf_launch_shape_works(wf_launch_shape shape, int element_bytes) {
    return !fault_of(shape, element_bytes);
}

wefft_status wf_check_launch_shape(wf_launch_shape shape, int element_bytes) {
    const char *fault = shape.threads ? fault_of(shape, element_bytes) : NULL;
    if (fault)
        return wf_fail(WEFFT_INVALID, "launch_shape=%dx%dx%d cannot copy elements of %d bytes: %s",
                       shape.width, shape.height, shape.threads, element_bytes, fault);
    return WEFFT_OK;
}

/* Wide rather than high, since short rows cost more to write than to read. Half the tile is quicker
 * for 16-byte elements, but only while its threads have few idle places at the array's edges. */
wf_launch_shape wf_default_launch_shape(const wf_copy_face *face) {
    bool is_half_spectrum = face->transposes && face->element_bytes == 16 &&
                            wf_min(face->count[0], face->count[1]) >= 128;
    return (wf_launch_shape){WF_TILE_BYTES / 32 / face->element_bytes, is_half_spectrum ? 16 : 32,
                             WF_BLOCK_THREADS};
}

wf_tile wf_choose_tile(wf_launch_shape shape, const wf_copy_face *face) {
    int area_log2 = wf_log2_up(shape.width * shape.height * face->element_bytes / face->unit_bytes);
    int height_log2 = face->transposes ? wf_log2_up(wf_min(shape.height, face->count[1])) : 0;
    int width_log2 = (int)wf_min(area_log2 - height_log2, wf_log2_up(face->count[0]));
    return (wf_tile){width_log2, area_log2 - width_log2};
}

int wf_tile_shared_bytes(int tile_bytes, bool transposes) {
    return transposes ? tile_bytes + tile_bytes / WF_WARP : 0;
}
