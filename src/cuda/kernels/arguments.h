/* What the host passes to the kernels. Both sides compile this, and NVRTC has no libc headers. */
#ifndef WF_CUDA_KERNELS_ARGUMENTS_H
#define WF_CUDA_KERNELS_ARGUMENTS_H

enum {
    WF_BLOCK_THREADS = 256, /* unless a launch shape says otherwise */
    WF_TILE_BYTES = 16384,  /* that one block copies at most, likewise */
    WF_JOB_LOOPS = 9,
    WF_LAUNCH_JOBS = 16 /* as many as fit in the 4 KiB of a kernel's arguments */
};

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

/* A batch of half spectra, in complex elements. `length` and `stride` are those of the transformed
 * axes other than the halved one; an absent axis has length 1. */
typedef struct {
    void *data;
    long long batch, distance;
    long long length[2], stride[2];
    long long planes, plane_stride; /* entry 0 of the halved axis, and n/2 when n is even */
} wf_hermitian_arguments;

typedef enum { WF_BLUESTEIN_LOAD, WF_BLUESTEIN_FILTER, WF_BLUESTEIN_STORE } wf_bluestein_step;

/* A batch of lines, in their own elements, and their padded form. The padded lines and the tables
 * are dense, complex and in double precision. */
typedef struct {
    wf_bluestein_step step;
    int is_backward, is_real, is_halved;
    void *data, *padded;
    const void *chirp, *spectrum;
    long long length, padded_length, threads_per_line;
    long long batch, distance;
    long long count, stride; /* of a line's entries; a halved one has length/2 + 1 */
} wf_bluestein_arguments;

#endif
