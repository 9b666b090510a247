/* Writes or compares the known field, a warp to a segment, or else the known line. Their headers go
 * before it. */

struct Job {
    known_values values;
    known_line line;
    void *memory;
    known_sums *sums; /* one for each thread; NULL to write */
    long long warps;
};

extern "C" __global__ void kernel(Job job) {
    long long thread = (long long)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    known_sums sums = {0, 0};
    for (long long segment = thread / WARP; segment < job.values.segments; segment += job.warps)
        sums = known_visit(&job.values, segment, thread % WARP, WARP, job.memory, !job.sums, sums);
    for (long long i = thread; i < job.line.count; i += job.warps * WARP)
        sums = known_line_visit(&job.line, i, job.memory, !job.sums, sums);
    if (job.sums)
        job.sums[thread] = sums;
}
