/* Launch shapes of the copy kernel: which can work, and how one cuts a copy into tiles. */
#ifndef WF_CUDA_COPY_TILES_H
#define WF_CUDA_COPY_TILES_H

#include "core/options.h"

enum { WF_WARP = 32, WF_MOST_THREADS = 1024, WF_MOST_TILE_BYTES = 32768 };

/* What decides the tiles of a copy and their speed. Loop 0 is the target's fastest; loop 1 is the
 * source's if the copy transposes. */
typedef struct {
    int element_bytes;
    int unit_bytes; /* that a thread moves at once: one element, or several */
    bool transposes;
    int64_t count[2]; /* in units */
} wf_copy_face;

/* In units. */
typedef struct {
    int width_log2, height_log2;
} wf_tile;

/* Of the least power of two from `count` on. */
int wf_log2_up(int64_t count);

/* WEFFT_INVALID, and the reason, unless the shape is auto or serves elements of that size. */
wefft_status wf_check_launch_shape(wf_launch_shape shape, int element_bytes);

/* The same, without a message, and false for auto. */
bool wf_launch_shape_works(wf_launch_shape shape, int element_bytes);

/* What auto stands for. */
wf_launch_shape wf_default_launch_shape(const wf_copy_face *face);

/* A straight copy takes rows as long as it can. A transposing one takes the shape's width and
 * height, unless a side of the array is too short for it. The area is always the shape's. */
wf_tile wf_choose_tile(wf_launch_shape shape, const wf_copy_face *face);

/* That a block needs, for tiles of so many bytes. */
int wf_tile_shared_bytes(int tile_bytes, bool transposes);

#endif
