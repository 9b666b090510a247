/* Strided copies, one tile to a block: the gathers, packs and unpacks. The definitions are
 *
 *     SCALAR      float or double
 *     LANES       scalars in a unit, which is what a thread moves at once
 *     TILE_UNITS  units in a tile
 *     THREADS     in a block
 *     LOOPS       the most that any job has
 *     TRANSPOSES  1: the source is read along loop 1, through shared memory
 *     SCALES      1: multiplies by the scale; 0: the copy is exact to the bit */
#include "arguments.h"

struct alignas(LANES * sizeof(SCALAR)) Unit {
    SCALAR lane[LANES];
};

constexpr int thread_units = (TILE_UNITS + THREADS - 1) / THREADS;

/* One side of a tile. A user's array need not be aligned to the unit. */
struct Side {
    SCALAR *first;
    long long x_stride, y_stride;

    __device__ Unit &unit(int x, int y) const {
        return reinterpret_cast<Unit *>(first)[x * x_stride + y * y_stride];
    }
    __device__ SCALAR &scalar(int x, int y, int lane) const {
        return first[(x * x_stride + y * y_stride) * LANES + lane];
    }
    __device__ bool is_aligned() const {
        return reinterpret_cast<unsigned long long>(first) % sizeof(Unit) == 0;
    }
};

struct Tile {
    Side from, to;
    int width, height; /* less than the job's at the array's edges */
    int width_log2, height_log2;

    /* Where a thread's unit `i` lies, when neighbouring threads follow y, or else x. */
    template <bool along_y> __device__ bool place(int i, int &x, int &y) const {
        int index = i * THREADS + threadIdx.x;
        x = along_y ? index >> height_log2 : index & ((1 << width_log2) - 1);
        y = along_y ? index & ((1 << height_log2) - 1) : index >> width_log2;
        return x < width && y < height;
    }

    /* The place in shared memory. Rows are padded, so that a column spreads over the banks. */
    __device__ int slot(int x, int y) const {
        int index = (y << width_log2) + x;
        return index + (index >> (width_log2 > 5 ? width_log2 : 5));
    }
};

static __device__ Tile find_tile(const wf_copy_job &job, unsigned long long index) {
    long long from = 0, to = 0;
    int extent[2];
#pragma unroll
    for (int loop = 0; loop < LOOPS; loop++) {
        int shift = loop == 0 ? job.width_log2 : loop == 1 ? job.height_log2 : 0;
        unsigned long long steps = ((job.count[loop] - 1) >> shift) + 1;
        unsigned long long outer = loop == LOOPS - 1 ? 0 : index / steps;
        long long start = (index - outer * steps) << shift;
        index = outer;
        from += start * job.from_stride[loop];
        to += start * job.to_stride[loop];
        if (loop < 2) {
            long long left = job.count[loop] - start;
            extent[loop] = left < (1 << shift) ? left : 1 << shift;
        }
    }
    return {{(SCALAR *)job.from + from * LANES, job.from_stride[0], job.from_stride[1]},
            {(SCALAR *)job.to + to * LANES, job.to_stride[0], job.to_stride[1]},
            extent[0],
            extent[1],
            job.width_log2,
            job.height_log2};
}

/* All of a thread's loads are issued before any is used. */
template <bool aligned> static __device__ void load(const Tile &tile, Unit *held) {
#pragma unroll
    for (int i = 0, x, y; i < thread_units; i++) {
        if (!tile.place<TRANSPOSES>(i, x, y))
            continue;
        if (aligned)
            held[i] = tile.from.unit(x, y);
        else
            for (int lane = 0; lane < LANES; lane++)
                held[i].lane[lane] = tile.from.scalar(x, y, lane);
    }
}

template <bool aligned> static __device__ void store(const Tile &tile, Unit *held, SCALAR scale) {
#pragma unroll
    for (int i = 0, x, y; i < thread_units; i++) {
        if (!tile.place<false>(i, x, y))
            continue;
        if (SCALES)
            for (int lane = 0; lane < LANES; lane++)
                held[i].lane[lane] *= scale;
        if (aligned)
            tile.to.unit(x, y) = held[i];
        else
            for (int lane = 0; lane < LANES; lane++)
                tile.to.scalar(x, y, lane) = held[i].lane[lane];
    }
}

template <bool aligned> static __device__ void copy_tile(const Tile &tile, SCALAR scale) {
    Unit held[thread_units] = {};
    load<aligned>(tile, held);
#if TRANSPOSES
    extern __shared__ Unit turned[];
#pragma unroll
    for (int i = 0, x, y; i < thread_units; i++)
        if (tile.place<true>(i, x, y))
            turned[tile.slot(x, y)] = held[i];
    __syncthreads();
#pragma unroll
    for (int i = 0, x, y; i < thread_units; i++)
        if (tile.place<false>(i, x, y))
            held[i] = turned[tile.slot(x, y)];
#endif
    store<aligned>(tile, held, scale);
}

/* Blocks take the jobs in turn, so that the links to all peers are busy at once. */
extern "C" __global__ void __launch_bounds__(THREADS) wf_kernel(const wf_copy_arguments arguments) {
    const wf_copy_job &job = arguments.jobs[blockIdx.x % arguments.job_count];
    long long index = arguments.first_tile + blockIdx.x / arguments.job_count;
    if (index >= job.tiles)
        return;
    Tile tile = find_tile(job, index);
    if (LANES == 1 || (tile.from.is_aligned() && tile.to.is_aligned()))
        copy_tile<true>(tile, arguments.scale);
    else
        copy_tile<false>(tile, arguments.scale);
}
