/* What the host passes to the kernels. Both sides compile this, and NVRTC has no libc headers. */
#ifndef WF_CUDA_KERNELS_ARGUMENTS_H
#define WF_CUDA_KERNELS_ARGUMENTS_H

#include "tickets.h"

enum {
    WF_BLOCK_THREADS = 256, /* unless a launch shape says otherwise */
    WF_TILE_BYTES = 16384,  /* that one block copies at most, likewise */
    WF_JOB_LOOPS = 9,
    WF_LAUNCH_JOBS = 16,      /* as many as fit in the 4 KiB of a kernel's arguments */
    WF_LAUNCH_MAP_JOBS = 12,  /* likewise */
    WF_MATRIX_TILE_SIDE = 32, /* in the elementwise work on a split line */
    WF_THREAD_LINES = 8       /* to which one thread applies its rows of a map */
};

/* What a copy does to its target. */
typedef enum { WF_STORE, WF_ADD } wf_effect;

/* A strided copy. Counts and strides are in the kernel's units. Loops 0 and 1 are cut into tiles of
 * 2^width_log2 by 2^height_log2 units. */
typedef struct {
    const void *from;
    void *to;
    long long tiles;
    long long count[WF_JOB_LOOPS], from_stride[WF_JOB_LOOPS], to_stride[WF_JOB_LOOPS];
    int width_log2, height_log2;
} wf_copy_job;

typedef struct {
    wf_copy_job jobs[WF_LAUNCH_JOBS];
    long long first_tile;
    double scale;
    unsigned job_count;
} wf_copy_arguments;

/* Both are aligned to 16 bytes. */
typedef struct {
    const void *from;
    void *to;
} wf_store_arguments;

/* Some elements of the mapped lines, for all lines of a nest of loops. Steps, which go along a
 * line, and strides count scalars. From its lowest bits up, a thread's number picks one of
 * 2^neighbours_log2 lines, one of 2^elements_log2 elements, and a further group of lines. */
typedef struct {
    const void *from; /* element 0 of the first line */
    void *to;         /* its element `first_element` */
    long long from_step, to_step, lines;
    long long count[WF_JOB_LOOPS], from_stride[WF_JOB_LOOPS], to_stride[WF_JOB_LOOPS];
    unsigned first_element, elements;
    unsigned tiles, line_tiles; /* in all, and along one line */
    int loops, neighbours_log2, elements_log2;
} wf_map_job;

typedef struct {
    wf_map_job jobs[WF_LAUNCH_MAP_JOBS];
    const int *column; /* these two are those of a wf_line_map */
    const double *factor;
    double scale;
    int from_width_log2; /* of the scalars in a source element */
    unsigned job_count;
} wf_map_arguments;

/* A batch of half spectra, in complex elements. `length` and `stride` are those of the transformed
 * axes other than the r2c one; an absent axis has length 1. */
typedef struct {
    void *data;
    long long batch, distance;
    long long length[2], stride[2];
    long long planes, plane_stride; /* entry 0 of the r2c axis, and n/2 when n is even */
} wf_hermitian_arguments;

/* Double precision takes the tables of a wf_twiddles, and single precision the root's angle. */
typedef struct {
    const void *low, *high;
    unsigned long long turn; /* in units of 2^-64 */
    int shift;
} wf_twiddle_tables;

typedef enum { WF_TWIDDLE, WF_TO_HALF_SPECTRUM, WF_FROM_HALF_SPECTRUM } wf_four_step_task;

/* A box of a split line's matrix, along its two axes and the batch's. Strides count complex
 * elements. The run of the half spectrum, and the lengths, serve the Hermitian step. */
typedef struct {
    unsigned tiles[2];
    void *matrix, *line;
    long long start[3], count[3], stride[3];
    long long line_start, line_stride, field_stride, first_length, length;
    wf_twiddle_tables twiddles;
} wf_four_step_arguments;

enum {
    WF_SWEEP_LOOPS = WF_JOB_LOOPS + 1, /* one more counts a long line's sublines */
    WF_LAUNCH_SEGMENTS = 32            /* a power of two that fits in a kernel's arguments */
};

/* Of a Fourier transform; a cosine or sine kind has that of the one inside it. */
typedef enum { WF_COMPLEX_VARIANT, WF_EVEN_REAL_VARIANT, WF_ODD_REAL_VARIANT } wf_line_variant;

/* The tables of a cyclic convolution, in their order. Each has room for the cycle's length. */
typedef enum {
    WF_FORWARD_TWIDDLES,
    WF_BACKWARD_TWIDDLES,
    WF_FILTER,
    WF_POWERS_OR_CHIRP
} wf_cycle_table;

/* The lines of a nest of loops in one array. The step, along a line, and the strides count scalars.
 */
typedef struct {
    void *first;
    long long step, stride[WF_SWEEP_LOOPS];
} wf_sweep_array;

/* Takes the place of an array's step: element i of a line lies offsets[i] bytes from where the
 * strides lead. An odd offset stands for the even one below it, plus `gap`, which leads to a second
 * buffer. */
typedef struct {
    const long long *offsets;
    long long gap;
} wf_sweep_rows;

typedef struct {
    /* By direction, and equal. A compiler that knew so would hold them all through a pointwise
     * step. */
    const void *twiddles[2], *real_twiddles[2];
    const void
        *r2r_twiddles[2]; /* of a cosine or sine kind: after and before its Fourier transform */
    wf_twiddle_tables four_step;
} wf_sweep_constants;

/* Segment s of every line begins at its element start[s], and goes to to[s]. The last one ends at
 * `end`, where any unused ones start. */
typedef struct {
    long long lines, count[WF_SWEEP_LOOPS];
    unsigned first_block; /* 0, or the last tile's number if the tiles are taken in reverse */
    unsigned start[WF_LAUNCH_SEGMENTS], end;
    double scale[2]; /* before and after a pointwise step */
    wf_sweep_constants tables;
    /* With a twiddle there is no pointwise step, and the factor's strides lead from the first
     * line's index along the twiddle's axis to any other's. */
    long long first_twiddled;
    wf_sweep_rows from_rows, to_rows;
    wf_sweep_array from, factor;
#ifdef SEGMENTS /* a launch copies only as much as its kernel declares */
    wf_sweep_array to[SEGMENTS];
#else
    wf_sweep_array to[WF_LAUNCH_SEGMENTS];
#endif
} wf_sweep_arguments;

/* Where an end of a pass lies. The last two are between the passes of a plane. */
typedef enum {
    WF_CACHED_MEMORY,
    WF_STREAMED_MEMORY, /* L2 drops it first */
    WF_L2_MEMORY,
    WF_SHARED_MEMORY
} wf_end_memory;

/* The tickets have a cache line of their own. Then each slice counts the tiles of each pass. */
enum { WF_FIRST_SLICE_COUNTER = 32 };

enum { WF_MOST_PLANE_SEGMENTS = 16 }; /* likewise, for two passes */

/* Both passes have the planes in one order, as their outer loops. All but the passes is for L2. */
typedef struct {
    wf_ticket_order order;
    unsigned slice_lines[2];
    long long slice_bytes; /* in the ring */
    unsigned *counters;    /* zero before the first launch */
    /* The start of a wf_sweep_arguments, up to its one segment. */
    long long first[(sizeof(wf_sweep_arguments) - sizeof(((wf_sweep_arguments *)0)->to) +
                     sizeof(wf_sweep_array)) /
                    8];
    wf_sweep_arguments second;
} wf_plane_arguments;

#endif
