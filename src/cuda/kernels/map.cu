/* Applies a sparse real map to lines: the two ends of a pass that is not plain. A thread keeps the
 * rows of one element in registers, and applies them to several lines. The definitions are
 *
 *     FROM, TO  float or double
 *     TO_WIDTH  scalars in an element of the result
 *     TERMS     in a row of the map */
#include "arguments.h"

using Wider = decltype(FROM() + TO());

struct alignas(TO_WIDTH * sizeof(TO)) Element {
    TO part[TO_WIDTH];
};

struct Term {
    long long offset; /* in the source's line; negative if there is no such term */
    Wider factor;
};

struct Line {
    long long from, to;
};

static __device__ Term find_term(const wf_map_arguments &map, const wf_map_job &job,
                                 long long index) {
    int column = map.column[index], element = column >> map.from_width_log2;
    long long offset = element * job.from_step + (column & map.from_width_log2);
    return {column < 0 ? -1 : offset, Wider(map.factor[index] * map.scale)};
}

/* Lines past the last one stand for it, so that they can be read. */
static __device__ Line find_line(const wf_map_job &job, long long wanted) {
    unsigned long long index = wanted < job.lines ? wanted : job.lines - 1;
    Line line = {0, 0};
    for (int loop = 0; loop < job.loops; loop++) {
        unsigned long long outer = loop == job.loops - 1 ? 0 : index / job.count[loop];
        long long place = index - outer * job.count[loop];
        line.from += place * job.from_stride[loop];
        line.to += place * job.to_stride[loop];
        index = outer;
    }
    return line;
}

static __device__ Element apply(const Term (&rows)[TO_WIDTH][TERMS], const FROM *line) {
    Element result;
#pragma unroll
    for (int part = 0; part < TO_WIDTH; part++) {
        Wider sum = 0;
#pragma unroll
        for (const Term &term : rows[part])
            sum += term.factor * (term.offset < 0 ? FROM(0) : line[term.offset]);
        result.part[part] = sum;
    }
    return result;
}

/* A user's array need not be aligned to its elements. */
static __device__ void store(const Element &element, TO *at) {
    if (TO_WIDTH == 1 || reinterpret_cast<unsigned long long>(at) % sizeof(Element) == 0)
        *reinterpret_cast<Element *>(at) = element;
    else
        for (int part = 0; part < TO_WIDTH; part++)
            at[part] = element.part[part];
}

/* Blocks take the jobs in turn, so that the links to all peers are busy at once. */
extern "C" __global__ void __launch_bounds__(WF_BLOCK_THREADS)
    wf_kernel(const wf_map_arguments map) {
    const wf_map_job &job = map.jobs[blockIdx.x % map.job_count];
    unsigned tile = blockIdx.x / map.job_count;
    if (tile >= job.tiles)
        return;
    int line_step = WF_BLOCK_THREADS >> job.elements_log2;
    long long first_line = (long long)(tile / job.line_tiles) * line_step * WF_THREAD_LINES;
    __shared__ Line lines[WF_BLOCK_THREADS];
    if (threadIdx.x < line_step * WF_THREAD_LINES)
        lines[threadIdx.x] = find_line(job, first_line + threadIdx.x);
    __syncthreads();

    unsigned outer = threadIdx.x >> job.neighbours_log2;
    unsigned line = threadIdx.x - (outer << job.neighbours_log2) +
                    (outer >> job.elements_log2 << job.neighbours_log2);
    unsigned element =
        (tile % job.line_tiles << job.elements_log2) + (outer & ((1 << job.elements_log2) - 1));
    if (element >= job.elements)
        return;
    Term rows[TO_WIDTH][TERMS];
    long long first_term = (long long)(job.first_element + element) * TO_WIDTH * TERMS;
#pragma unroll
    for (int i = 0; i < TO_WIDTH * TERMS; i++)
        rows[i / TERMS][i % TERMS] = find_term(map, job, first_term + i);

    /* All of a thread's loads come before its stores, so that they overlap. */
    Element results[WF_THREAD_LINES];
#pragma unroll
    for (int i = 0; i < WF_THREAD_LINES; i++)
        results[i] = apply(rows, (const FROM *)job.from + lines[line + i * line_step].from);
    TO *target = (TO *)job.to + element * job.to_step;
#pragma unroll
    for (int i = 0; i < WF_THREAD_LINES; i++)
        if (first_line + line + i * line_step < job.lines)
            store(results[i], target + lines[line + i * line_step].to);
}
