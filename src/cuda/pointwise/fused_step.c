/* The engine of a sweep that has a pass, a pointwise step and the pass's inverse. */
#include "cuda/builtin/sweep_launches.h"
#include "cuda/builtin/sweep_tables.h"
#include "cuda/copy/copier.h"
#include "cuda/engine.h"
#include "cuda/pointwise/pointwise_kernels.h"

#include "core/sizes.h"

#include <stdlib.h>

typedef struct {
    wf_point_arguments step;
    wf_sweep_arguments sweep;
} kernel_arguments;

_Static_assert(sizeof(kernel_arguments) <= 4096, "a kernel's arguments have at most 4 KiB");

typedef struct {
    wf_device *device;
    const wf_sweep *sweep;
    wf_sweep_tables tables;
    wf_point_arguments step;
    wf_sweep_launches launches;
    wf_copier scatter; /* from the scratch area to the pieces, if the kernel cannot reach those */
} fused_chunk;

/* The kernel for misaligned arrays is the second. */
static wefft_status acquire_kernel(const fused_chunk *self, wf_sweep_launch *launch, int which) {
    const wf_sweep *sweep = self->sweep;
    wf_sweep_variant variant = launch->variant;
    if (which)
        variant.from.has_pairs = variant.to.has_pairs = false;
    wf_cuda_kernel kernel =
        wf_fused_pointwise_kernel(&variant, &sweep->pointwise, self->device->most_shared_bytes,
                                  &launch->kernels[which].lines);
    return wf_module_acquire(self->device, &kernel, &launch->kernels[which].module);
}

/* Returns whether the fields keep an array's pairs aligned. */
static bool add_field_stride(wf_sweep_array *array, int loop, const wf_view *view,
                             wefft_type type) {
    int64_t stride = view->region.count[WF_BATCH_AXIS] > 1 ? view->stride[WF_BATCH_AXIS] : 0;
    array->stride[loop] = stride * (wf_is_complex(type) ? 2 : 1);
    return array->stride[loop] % 2 == 0;
}

static void add_field_loop(const wf_sweep *sweep, const wf_piece *pieces, wf_sweep_launch *launch) {
    wf_sweep_variant *variant = &launch->variant;
    int loop = variant->loops++;
    launch->arguments.count[loop] = 1;
    variant->from.has_pairs &=
        add_field_stride(&launch->arguments.from, loop, &sweep->source, sweep->source_type);
    for (int s = 0; s < launch->segment_count; s++)
        variant->to.has_pairs &=
            add_field_stride(&launch->arguments.to[s], loop,
                             &pieces[launch->segments[s].piece].view, sweep->target_type);
}

/* An operator's launches are those of its first field, with a further loop over all. */
static wefft_status list_launches(fused_chunk *self, wf_sweep sweep, wf_chunk chunk) {
    wf_sweep_launch model = {.variant = {.pass = sweep.passes[0],
                                         .direction = sweep.direction,
                                         .is_single = sweep.is_single,
                                         .has_pointwise = true,
                                         .from_type = sweep.source_type,
                                         .to_type = sweep.target_type},
                             .arguments.scale = {sweep.scale, sweep.pointwise.scale},
                             .arguments.tables = self->tables.addresses};
    sweep.pointwise.factor = wf_pack_indices(&sweep.pointwise, &self->step);
    if (sweep.pointwise.op)
        chunk.target.count[WF_BATCH_AXIS] = 1;
    self->launches.count = 0;
    WF_TRY(wf_list_sweep_launches(&sweep, &chunk, &model, &self->launches));
    for (int64_t i = 0; i < self->launches.count && sweep.pointwise.op; i++)
        add_field_loop(&sweep, &sweep.pieces[chunk.first_piece], &self->launches.at[i]);
    return WEFFT_OK;
}

/* An operator sees each point once, so one launch has to store all fields of its whole lines. */
static bool launches_reach_pieces(const fused_chunk *self, const wf_chunk *chunk) {
    const wf_piece *pieces = &self->sweep->pieces[chunk->first_piece];
    bool reach = true;
    for (int64_t i = 0; i < chunk->piece_count; i++)
        reach &= pieces[i].view.region.count[WF_BATCH_AXIS] == chunk->target.count[WF_BATCH_AXIS];
    for (int64_t i = 0; i < self->launches.count; i++)
        reach &= self->launches.at[i].arguments.start[0] == 0;
    return reach || !self->sweep->pointwise.op;
}

static wefft_status go_through_scratch(fused_chunk *self, const wf_chunk *chunk,
                                       size_t *scratch_bytes) {
    wf_sweep sweep = *self->sweep;
    wf_axis_order order = wf_view_order(&sweep.source);
    wf_piece scratch = {.view = wf_view_dense(&chunk->target, &order)};
    *scratch_bytes =
        (size_t)(wf_region_volume(&chunk->target) * wf_element_bytes(sweep.target_type));
    WF_TRY(wf_copier_add_pieces(&self->scatter, &scratch.view, &sweep, chunk));
    WF_TRY(
        wf_copier_prepare(&self->scatter, self->device,
                          (wf_copy_operation){sweep.target_type, sweep.target_type, 1, WF_STORE}));
    sweep.pieces = &scratch;
    return list_launches(self, sweep, (wf_chunk){.target = chunk->target, .piece_count = 1});
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    fused_chunk *self = compiled;
    *self = (fused_chunk){.device = device, .sweep = sweep};
    *scratch_bytes = 0;
    WF_TRY(wf_sweep_tables_make(&self->tables, device, sweep->passes, sweep->is_single));
    WF_TRY(list_launches(self, *sweep, *chunk));
    if (!launches_reach_pieces(self, chunk))
        WF_TRY(go_through_scratch(self, chunk, scratch_bytes));
    for (int64_t i = 0; i < self->launches.count; i++)
        WF_TRY(acquire_kernel(self, &self->launches.at[i], 0));
    return WEFFT_OK;
}

static void discard(void *compiled) {
    fused_chunk *self = compiled;
    for (int64_t i = 0; i < self->launches.count; i++)
        for (int which = 0; which < 2; which++)
            wf_module_release(self->launches.at[i].kernels[which].module);
    free(self->launches.at);
    wf_copier_free(&self->scatter);
    wf_sweep_tables_free(&self->tables, self->device);
}

static wefft_status run_launch(const fused_chunk *self, wf_sweep_launch *launch, CUstream stream,
                               const void *source, void *const *targets) {
    const wf_sweep_variant *variant = &launch->variant;
    kernel_arguments arguments = {self->step, launch->arguments};
    wf_sweep_arguments *sweep = &arguments.sweep;
    wf_bind_points(&self->sweep->pointwise, &arguments.step);
    sweep->first_twiddled = launch->factor_offset;
    bool is_aligned = wf_set_sweep_address(&sweep->from, source, launch->from_offset,
                                           variant->from_type, variant->from);
    for (int s = 0; s < launch->segment_count; s++)
        is_aligned &=
            wf_set_sweep_address(&sweep->to[s], targets[launch->segments[s].piece],
                                 launch->segments[s].offset, variant->to_type, variant->to);
    int which = !is_aligned;
    if (!launch->kernels[which].module)
        WF_TRY(acquire_kernel(self, launch, which));
    int64_t blocks = wf_divide_up(sweep->lines, launch->kernels[which].lines);
    sweep->first_block = variant->pass.axis % 2 ? (unsigned)blocks - 1 : 0;
    return wf_module_enqueue(launch->kernels[which].module, self->device, stream, blocks,
                             &arguments);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    const fused_chunk *self = compiled;
    const wf_copier *scatter = &self->scatter;
    if (scatter->count > 0 && self->device->open_graph)
        return WEFFT_UNSUPPORTED; /* as for any copy */
    for (int64_t i = 0; i < self->launches.count; i++)
        WF_TRY(run_launch(self, &self->launches.at[i], stream, sources[0],
                          scatter->count > 0 ? &scratch : targets));
    return scatter->count > 0 ? wf_copier_run(scatter, stream, 0, scatter->count, scratch, targets)
                              : WEFFT_OK;
}

const wf_cuda_engine wf_fused_pointwise_engine = {
    .chunk_bytes = sizeof(fused_chunk), .compile = compile, .discard = discard, .run = run};
