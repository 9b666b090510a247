/* A sweep along two axes, in one trip through memory. Between the passes a plane stays in one
 * block's shared memory, or in L2. The definitions are
 *
 *     SCALAR, BLOCKS  as in sweep.cu
 *     BLOCK_THREADS
 *     MOST_SEGMENTS   the second pass's SEGMENTS
 *     FIRST, SECOND   the definitions of each pass, as NUMBER(name, value) and TYPE(name, type) */
#define SEGMENTS MOST_SEGMENTS
#include "block.cuh"
#undef SEGMENTS

#define NUMBER(name, value) [[maybe_unused]] constexpr auto name = value;
#define TYPE(name, type) using name = type;

namespace first {
FIRST
#include "pass.cuh"
} // namespace first

namespace second {
SECOND
#include "pass.cuh"
} // namespace second

INLINE const Arguments &first_pass(const wf_plane_arguments &plane) {
    return *(const Arguments *)plane.first;
}

INLINE unsigned *counter(const wf_plane_arguments &plane, unsigned pass, unsigned slice) {
    return plane.counters + WF_FIRST_SLICE_COUNTER + 2 * slice + pass;
}

/* The low half is the ticket's number, and the high half counts the earlier launches. */
INLINE Wide draw_ticket(const wf_plane_arguments &plane) {
    Wide *tickets = (Wide *)plane.counters, drawn = atomicAdd(tickets, Wide(1));
    if (unsigned(drawn) == gridDim.x - 1)
        atomicAdd(tickets, (Wide(1) << 32) - gridDim.x);
    return drawn;
}

INLINE unsigned acquire(const unsigned *at) {
    unsigned value;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(at) : "memory");
    return value;
}

INLINE void release(unsigned *at) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(at) : "memory");
}

/* The counters run on from launch to launch, so nothing has to clear them. */
INLINE void await(const wf_plane_arguments &plane, wf_ticket ticket, unsigned launches) {
    unsigned slice, tiles = ticket.pass ? plane.order.tiles[0] : plane.order.tiles[1];
    if (wf_ticket_awaits(&plane.order, ticket, &slice))
        while (acquire(counter(plane, !ticket.pass, slice)) != (launches + 1) * tiles)
            __nanosleep(50);
}

INLINE void describe_work(const wf_plane_arguments &plane, wf_ticket ticket) {
    unsigned tile_lines = ticket.pass ? second::LINES : first::LINES;
    unsigned slice_lines = ticket.pass ? plane.slice_lines[1] : plane.slice_lines[0];
    long long lines = ticket.pass ? plane.second.lines : first_pass(plane).lines;
    long long first_line = (long long)ticket.slice * slice_lines + ticket.tile * tile_lines;
    tile_lines = min(tile_lines, slice_lines - ticket.tile * tile_lines);
    bool has_ring = plane.order.ring < plane.order.slices;
    work.pass = ticket.pass;
    work.lines = unsigned(max(0LL, min(lines - first_line, (long long)tile_lines)));
    work.first_line = first_line;
    work.shift = 0;
    if (has_ring)
        work.shift = -plane.slice_bytes * (ticket.slice - ticket.slice % plane.order.ring);
    work.counter = !ticket.pass || has_ring ? counter(plane, ticket.pass, ticket.slice) : nullptr;
}

/* Thread 0 keeps the counters, and the barriers carry their ordering to the other threads. */
INLINE void run_through_l2(const wf_plane_arguments &plane) {
    if (threadIdx.x == 0) {
        Wide drawn = draw_ticket(plane);
        wf_ticket ticket = wf_ticket_of(&plane.order, unsigned(drawn));
        describe_work(plane, ticket);
        await(plane, ticket, unsigned(drawn >> 32));
    }
    __syncthreads();
    if (work.lines > 0 && work.pass == 0)
        first::run_tile(first_pass(plane));
    else if (work.lines > 0)
        second::run_tile(plane.second);
    if (!work.counter)
        return;
    __syncthreads();
    if (threadIdx.x == 0)
        release(work.counter);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS)
    wf_kernel(const __grid_constant__ wf_plane_arguments plane) {
    await_earlier_kernel();
    if constexpr (first::TO_MEMORY == WF_SHARED_MEMORY) {
        first::run_tile(first_pass(plane));
        second::run_tile(plane.second);
    } else {
        run_through_l2(plane);
    }
}
