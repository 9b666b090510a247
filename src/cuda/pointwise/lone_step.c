/* The engine of a pointwise step that is a sweep of its own. */
#include "core/sizes.h"
#include "cuda/engine.h"
#include "cuda/pointwise/pointwise_kernels.h"

typedef struct {
    wf_device *device;
    const wf_sweep *sweep;
    int loops;
    wf_pointwise_kernel_arguments arguments;
    wf_module *modules[2]; /* for any arrays, and for aligned ones */
} lone_chunk;

/* Returns their number. An operator's fields are no loop, since a thread takes them all. */
static int nest_loops(const wf_sweep *sweep, wf_pointwise_kernel_arguments *job) {
    const wf_view *from = &sweep->source, *to = &sweep->pieces->view;
    wf_view indices = wf_pack_indices(&sweep->pointwise, &job->step);
    wf_axis_order order = wf_view_order(from);
    int loops = 0;
    job->points = job->count[0] = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        if (from->region.count[d] == 1 || (d == WF_BATCH_AXIS && sweep->pointwise.op))
            continue;
        job->points *= job->count[loops] = from->region.count[d];
        job->index_stride[loops] = indices.stride[d];
        job->from_stride[loops] = from->stride[d];
        job->to_stride[loops++] = to->stride[d];
    }
    job->from_field_stride = from->stride[WF_BATCH_AXIS];
    job->to_field_stride = to->stride[WF_BATCH_AXIS];
    return (int)wf_max(1, loops);
}

static wefft_status acquire_kernel(lone_chunk *self, bool is_aligned) {
    wf_cuda_kernel kernel =
        wf_lone_pointwise_kernel(&self->sweep->pointwise, self->sweep->source_type, self->loops,
                                 self->arguments.points > INT32_MAX, is_aligned);
    return wf_module_acquire(self->device, &kernel, &self->modules[is_aligned]);
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    (void)chunk;
    lone_chunk *self = compiled;
    *self = (lone_chunk){.device = device, .sweep = sweep};
    *scratch_bytes = 0;
    self->loops = nest_loops(sweep, &self->arguments);
    return acquire_kernel(self, true);
}

static void discard(void *compiled) {
    lone_chunk *self = compiled;
    wf_module_release(self->modules[false]);
    wf_module_release(self->modules[true]);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    (void)scratch;
    lone_chunk *self = compiled;
    wf_pointwise_kernel_arguments job = self->arguments;
    job.from = sources[0];
    job.to = targets[0];
    wf_bind_points(&self->sweep->pointwise, &job.step);
    uintptr_t element_bytes = (uintptr_t)wf_element_bytes(self->sweep->source_type);
    bool is_aligned = ((uintptr_t)job.from | (uintptr_t)job.to) % element_bytes == 0;
    if (!self->modules[is_aligned])
        WF_TRY(acquire_kernel(self, is_aligned));
    return wf_module_enqueue(self->modules[is_aligned], self->device, stream,
                             wf_divide_up(job.points, WF_BLOCK_THREADS), &job);
}

const wf_cuda_engine wf_lone_pointwise_engine = {
    .chunk_bytes = sizeof(lone_chunk), .compile = compile, .discard = discard, .run = run};
