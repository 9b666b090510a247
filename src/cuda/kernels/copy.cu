/* Strided copies, one tile to a block: gathers, packs, unpacks and halos. A unit is what
 * a thread moves at once. The definitions are
 *
 *     FROM, TO              float or double
 *     LANES                 scalars in a unit
 *     EFFECT                a wf_effect
 *     TILE_UNITS            units in a tile
 *     THREADS               in a block
 *     LOOPS                 the most that any job has
 *     TRANSPOSES            1: the source is read along loop 1, through shared memory
 *     SCALES                1: multiplies by the scale; 0: a store without a cast keeps every bit
 */
#include "arguments.h"

template <typename Scalar, int lanes> struct alignas(lanes * sizeof(Scalar)) Unit {
    Scalar lane[lanes];
};

using FromUnit = Unit<FROM, LANES>;
using ToUnit = Unit<TO, LANES>;
using Wider = decltype(FROM() + TO());

constexpr __device__ int log2_of(int power) {
    return power > 1 ? 1 + log2_of(power / 2) : 0;
}

constexpr int threads_log2 = log2_of(THREADS);
constexpr int thread_units = (TILE_UNITS + THREADS - 1) / THREADS;

/* One side of a tile. A user's array need not be aligned to the unit. */
template <typename Scalar, int lanes> struct Side {
    Scalar *first;
    long long x_stride, y_stride;

    __device__ long long offset(int x, int y) const {
        return (x * x_stride + y * y_stride) * lanes;
    }
    __device__ bool is_aligned() const {
        return lanes == 1 ||
               reinterpret_cast<unsigned long long>(first) % sizeof(Unit<Scalar, lanes>) == 0;
    }
};

/* A thread's units lie at equal steps, so that each costs only an addition. The first `count` are
 * inside the array. */
struct Walk {
    int x, y, x_step, y_step, count;
};

/* Neighbouring threads follow x. They step along y, unless one row is too long for them. */
static __device__ Walk walk_rows(int width, int height, int width_log2, int height_log2) {
    bool steps_down = width_log2 <= threads_log2;
    int row_log2 = steps_down ? width_log2 : threads_log2 - height_log2;
    int step_log2 = steps_down ? threads_log2 - width_log2 : row_log2;
    int x = threadIdx.x & ((1 << row_log2) - 1), y = threadIdx.x >> row_log2;
    int left = steps_down ? height - y : width - x;
    return {x, y, steps_down ? 0 : 1 << step_log2, steps_down ? 1 << step_log2 : 0,
            x < width && y < height ? ((left - 1) >> step_log2) + 1 : 0};
}

struct Tile {
    Side<FROM, LANES> from;
    Side<TO, LANES> to;
    int width, height; /* less than the job's at the array's edges */
    int width_log2, height_log2;

    __device__ Walk along_x() const {
        return walk_rows(width, height, width_log2, height_log2);
    }
    __device__ Walk along_y() const {
        Walk turned = walk_rows(height, width, height_log2, width_log2);
        return {turned.y, turned.x, turned.y_step, turned.x_step, turned.count};
    }

    /* The place in shared memory. Rows are padded, so that a column spreads over the banks. Along a
     * walk it is linear. */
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
    return {{(FROM *)job.from + from * LANES, job.from_stride[0], job.from_stride[1]},
            {(TO *)job.to + to * LANES, job.to_stride[0], job.to_stride[1]},
            extent[0],
            extent[1],
            job.width_log2,
            job.height_log2};
}

/* All of a thread's loads are issued before any is used. */
template <bool aligned, typename Scalar, int lanes>
static __device__ void load(const Side<Scalar, lanes> &side, const Walk &walk,
                            Unit<Scalar, lanes> *held) {
    const Scalar *at = side.first + side.offset(walk.x, walk.y);
    long long step = side.offset(walk.x_step, walk.y_step);
#pragma unroll
    for (int i = 0; i < thread_units; i++, at += step) {
        if (i >= walk.count)
            continue;
        if (aligned)
            held[i] = *reinterpret_cast<const Unit<Scalar, lanes> *>(at);
        else
            for (int lane = 0; lane < lanes; lane++)
                held[i].lane[lane] = at[lane];
    }
}

template <bool aligned>
static __device__ void store(const Side<TO, LANES> &side, const Walk &walk, const ToUnit *held) {
    TO *at = side.first + side.offset(walk.x, walk.y);
    long long step = side.offset(walk.x_step, walk.y_step);
#pragma unroll
    for (int i = 0; i < thread_units; i++, at += step) {
        if (i >= walk.count)
            continue;
        if (aligned)
            *reinterpret_cast<ToUnit *>(at) = held[i];
        else
            for (int lane = 0; lane < LANES; lane++)
                at[lane] = held[i].lane[lane];
    }
}

static __device__ ToUnit combine(const FromUnit &from, const ToUnit &old, Wider scale) {
    ToUnit result;
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        Wider value = from.lane[lane];
        if constexpr (EFFECT == WF_ADD)
            value += old.lane[lane];
        result.lane[lane] = SCALES ? value * scale : value;
    }
    return result;
}

template <bool aligned> static __device__ void copy_tile(const Tile &tile, Wider scale) {
    ToUnit results[thread_units] = {};
    FromUnit held[thread_units] = {};
    Walk out = tile.along_x(), in = TRANSPOSES ? tile.along_y() : out;
    load<aligned>(tile.from, in, held);
    if (EFFECT != WF_STORE)
        load<aligned>(tile.to, out, results);
#if TRANSPOSES
    /* The walks cover exactly the tile, so units beyond the array's edge need no test here. */
    extern __shared__ FromUnit turned[];
#pragma unroll
    for (int i = 0; i < thread_units; i++)
        turned[tile.slot(in.x, in.y) + i * tile.slot(in.x_step, in.y_step)] = held[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < thread_units; i++)
        held[i] = turned[tile.slot(out.x, out.y) + i * tile.slot(out.x_step, out.y_step)];
#endif
#pragma unroll
    for (int i = 0; i < thread_units; i++)
        results[i] = combine(held[i], results[i], scale);
    store<aligned>(tile.to, out, results);
}

/* Blocks take the jobs in turn, so that the links to all peers are busy at once. */
extern "C" __global__ void __launch_bounds__(THREADS) wf_kernel(const wf_copy_arguments arguments) {
    const wf_copy_job &job = arguments.jobs[blockIdx.x % arguments.job_count];
    long long index = arguments.first_tile + blockIdx.x / arguments.job_count;
    if (index >= job.tiles)
        return;
    Tile tile = find_tile(job, index);
    if (tile.from.is_aligned() && tile.to.is_aligned())
        copy_tile<true>(tile, arguments.scale);
    else
        copy_tile<false>(tile, arguments.scale);
}
