/* The builtin engine: a pass, with any pointwise step, is one kernel. A sweep has several passes
 * only where that spares a buffer, and then goes slice by slice through the scratch area. */
#include "cuda/builtin/long_lines.h"
#include "cuda/builtin/sweep_kernel.h"
#include "cuda/builtin/sweep_launches.h"
#include "cuda/builtin/sweep_tables.h"
#include "cuda/cufft/slicing.h"
#include "cuda/cufft/transform.h"
#include "cuda/engine.h"
#include "cuda/pointwise/field_tile.h"
#include "cuda/row_tables.h"

#include "core/sizes.h"
#include "platform/line_maps.h"

#include <stdlib.h>

_Static_assert(sizeof(wf_sweep_arguments) <= 4096, "a kernel's arguments have at most 4 KiB");

enum { ALIGNED, MISALIGNED };

typedef struct {
    wf_device *device;
    const wf_sweep *sweep;
    int pass_count; /* before any pointwise step */
    wf_sweep_tables tables[WF_AXES];
    wf_row_table from_rows, to_rows;
    wf_sweep_launches launches;
    size_t scratch_bytes; /* that long lines take */
} builtin_chunk;

static wefft_status acquire_kernel(const wf_device *device, wf_sweep_launch *launch, int which) {
    wf_sweep_variant variant = launch->variant;
    if (which == MISALIGNED)
        variant.from.has_pairs = variant.to.has_pairs = false;
    wf_cuda_kernel kernel =
        wf_sweep_kernel(&variant, device->most_shared_bytes, &launch->kernels[which].lines);
    launch->kernels[which].shared_bytes = kernel.shared_bytes;
    return wf_module_acquire(device, &kernel, &launch->kernels[which].module);
}

/* Adds the launches of a sweep that has one pass, and stands for pass `index` of the whole one. */
static wefft_status add_pass(builtin_chunk *self, int index, const wf_sweep *sweep,
                             const wf_chunk *chunk) {
    wf_sweep_launch model = {.variant = {.pass = sweep->passes[0],
                                         .direction = sweep->direction,
                                         .is_single = sweep->is_single,
                                         .has_pointwise = sweep->pointwise.happens,
                                         .from_type = sweep->source_type,
                                         .to_type = sweep->target_type,
                                         .from.has_rows = self->from_rows.offsets.address != NULL,
                                         .to.has_rows = self->to_rows.offsets.address != NULL},
                             .arguments.scale = {sweep->scale, sweep->pointwise.scale},
                             .reads_scratch = index > 0,
                             .writes_scratch = index + 1 < self->pass_count};
    model.arguments.tables = self->tables[index].addresses;
    if (self->pass_count > 1)
        return wf_list_sweep_launches(sweep, chunk, &model, &self->launches);
    return wf_list_line_launches(sweep, chunk, &model, self->device->most_shared_bytes,
                                 &self->launches, &self->scratch_bytes);
}

/* The scratch area holds the slice as complex lines, which the passes in the middle keep. */
static wefft_status add_slice(builtin_chunk *self, const wf_chunk *chunk, const wf_view *held,
                              const wf_region *target) {
    const wf_sweep *whole = self->sweep;
    wefft_type held_type = wf_type_of(whole->is_single, true);
    wf_piece scratch = {.view = *held};
    for (int i = 0; i < self->pass_count; i++) {
        wf_sweep sweep = *whole;
        wf_chunk part = *chunk;
        sweep.passes[0] = whole->passes[i];
        part.target = *target;
        if (i > 0) {
            sweep.source = *held;
            sweep.source_type = held_type;
            sweep.scale = 1;
        }
        if (i + 1 < self->pass_count) {
            sweep.pieces = &scratch;
            sweep.target_type = held_type;
            part = (wf_chunk){.target = held->region, .piece_count = 1};
        }
        WF_TRY(add_pass(self, i, &sweep, &part));
    }
    return WEFFT_OK;
}

static wefft_status add_slices(builtin_chunk *self, const wf_chunk *chunk, size_t *scratch_bytes) {
    const wf_sweep *sweep = self->sweep;
    const wf_region *spectrum = wf_is_complex(sweep->source_type) ? &chunk->source : &chunk->target;
    int64_t element_bytes = wf_element_bytes(wf_type_of(sweep->is_single, true));
    int64_t plane_bytes = element_bytes;
    for (int i = 0; i < sweep->pass_count; i++)
        plane_bytes *= spectrum->count[sweep->passes[i].axis];
    wf_slicing slicing =
        wf_slicing_of_lines(sweep, chunk, wf_max(1, wf_scratch_allowance(sweep) / plane_bytes));
    wf_axis_order order = wf_view_order(&sweep->source);
    for (int64_t i = 0; i < slicing.count; i++) {
        wf_region region = wf_slicing_region(&slicing, spectrum, i);
        wf_region target = wf_slicing_region(&slicing, &chunk->target, i);
        wf_view held = wf_view_dense(&region, &order);
        *scratch_bytes =
            (size_t)wf_max((int64_t)*scratch_bytes, wf_region_volume(&region) * element_bytes);
        WF_TRY(add_slice(self, chunk, &held, &target));
    }
    return WEFFT_OK;
}

/* With a table of its rows, an end in stacked pieces counts as one array. So a pass in place is one
 * launch, however many pieces it has. */
static wefft_status add_lone_pass(builtin_chunk *self, const wf_chunk *chunk) {
    wf_sweep sweep = *self->sweep;
    wf_chunk part = *chunk;
    int axis = sweep.passes->axis;
    const wf_piece *pieces = &sweep.pieces[chunk->first_piece];
    wf_piece whole = *pieces;
    if (chunk->source_count > 0) {
        WF_TRY(wf_row_table_make(&self->from_rows, self->device,
                                 &sweep.sources[chunk->first_source], chunk->source_count,
                                 &chunk->source, axis, sweep.source_type));
        sweep.source.region = chunk->source;
    }
    if (chunk->piece_count > 1 && wf_row_table_reaches(pieces, chunk->piece_count) &&
        wf_pieces_are_stacked(&sweep, axis)) {
        WF_TRY(wf_row_table_make(&self->to_rows, self->device, pieces, chunk->piece_count,
                                 &chunk->target, axis, sweep.target_type));
        whole.view.region = chunk->target;
        sweep.pieces = &whole;
        part = (wf_chunk){.target = chunk->target, .piece_count = 1};
    }
    return add_pass(self, 0, &sweep, &part);
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    builtin_chunk *self = compiled;
    *self = (builtin_chunk){.device = device,
                            .sweep = sweep,
                            .pass_count = sweep->pointwise.happens ? 1 : sweep->pass_count};
    *scratch_bytes = 0;
    for (int i = 0; i < self->pass_count; i++)
        WF_TRY(wf_sweep_tables_make(&self->tables[i], device, &sweep->passes[i], sweep->is_single));
    WF_TRY(wf_sweep_tables_add_twiddle(self->tables, device, sweep));
    WF_TRY(self->pass_count > 1 ? add_slices(self, chunk, scratch_bytes)
                                : add_lone_pass(self, chunk));
    *scratch_bytes += self->scratch_bytes;
    for (int64_t i = 0; i < self->launches.count; i++)
        WF_TRY(acquire_kernel(device, &self->launches.at[i], ALIGNED));
    return WEFFT_OK;
}

static void discard(void *compiled) {
    builtin_chunk *self = compiled;
    for (int64_t i = 0; i < self->launches.count; i++) {
        wf_module_release(self->launches.at[i].kernels[ALIGNED].module);
        wf_module_release(self->launches.at[i].kernels[MISALIGNED].module);
    }
    free(self->launches.at);
    if (self->device) {
        wf_device_drop_table(self->device, &self->from_rows.offsets);
        wf_device_drop_table(self->device, &self->to_rows.offsets);
    }
    for (int i = 0; i < self->pass_count; i++)
        wf_sweep_tables_free(&self->tables[i], self->device);
}

/* Returns whether the array suits a kernel that takes its scalars in pairs, or need not. */
static bool set_address(wf_sweep_array *array, const void *first, int64_t offset, wefft_type type,
                        wf_line_access access) {
    array->first = (char *)first + offset * wf_element_bytes(type);
    return !access.has_pairs ||
           (uintptr_t)array->first % (uintptr_t)wf_element_bytes(wf_complex_type(type)) == 0;
}

/* Likewise for the rows in a second buffer, given that the first suits. */
static bool set_rows(wf_sweep_rows *rows, const wf_row_table *table, void *const *addresses,
                     wefft_type type, wf_line_access access) {
    if (!access.has_rows)
        return true;
    *rows = wf_row_table_bind(table, addresses);
    return !access.has_pairs || rows->gap % wf_element_bytes(type) == 0;
}

/* Only a run tells the factor's type. */
static void set_factor(const wf_sweep_launch *launch,
                       const wf_pointwise_arguments *pointwise_arguments,
                       wf_sweep_arguments *arguments) {
    set_address(&arguments->factor, pointwise_arguments->factor, launch->factor_offset,
                pointwise_arguments->type, launch->variant.factor);
    arguments->has_complex_factor = wf_is_complex(pointwise_arguments->type);
    if (!arguments->has_complex_factor)
        return;
    arguments->factor.step *= 2;
    for (int loop = 0; loop < launch->variant.loops; loop++)
        arguments->factor.stride[loop] *= 2;
}

/* Few programs ever pass a misaligned array, so the kernel for those is compiled on first use. */
static wefft_status run_launch(const builtin_chunk *self, wf_sweep_launch *launch, CUstream stream,
                               void *const *sources, void *const *targets) {
    const wf_sweep_variant *variant = &launch->variant;
    wf_sweep_arguments arguments = launch->arguments;
    bool is_aligned = set_address(&arguments.from, sources[0], launch->from_offset,
                                  variant->from_type, variant->from);
    for (int s = 0; s < launch->segment_count; s++)
        is_aligned &= set_address(&arguments.to[s], targets[launch->segments[s].piece],
                                  launch->segments[s].offset, variant->to_type, variant->to);
    is_aligned &= set_rows(&arguments.from_rows, &self->from_rows, sources, variant->from_type,
                           variant->from);
    is_aligned &=
        set_rows(&arguments.to_rows, &self->to_rows, targets, variant->to_type, variant->to);
    if (variant->has_pointwise)
        set_factor(launch, self->sweep->pointwise.pointwise_arguments, &arguments);
    int which = is_aligned ? ALIGNED : MISALIGNED;
    if (!launch->kernels[which].module)
        WF_TRY(acquire_kernel(self->device, launch, which));
    int64_t blocks = wf_divide_up(arguments.lines, launch->kernels[which].lines);
    /* Neighbouring axes go opposite ways, so a pass begins with what the last one left in L2. */
    arguments.first_block = variant->pass.axis % 2 ? (unsigned)blocks - 1 : 0;
    if (self->device->open_graph)
        return wf_module_record(launch->kernels[which].module, self->device, blocks, &arguments);
    return wf_module_launch(launch->kernels[which].module, stream, blocks,
                            (unsigned)launch->kernels[which].shared_bytes, &arguments);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    const builtin_chunk *self = compiled;
    for (int64_t i = 0; i < self->launches.count; i++) {
        wf_sweep_launch *launch = &self->launches.at[i];
        WF_TRY(run_launch(self, launch, stream, launch->reads_scratch ? &scratch : sources,
                          launch->writes_scratch ? &scratch : targets));
    }
    return WEFFT_OK;
}

static bool serves(const wf_device *device, const wf_sweep *sweep) {
    (void)device;
    return sweep->pass_count > 0 && wf_pass_points(sweep->passes) <= WF_MOST_CUDA_POINTS;
}

/* A sweep is one kernel along one axis, so passes share one only where that spares a buffer. A
 * product's do not, so that its pointwise step can fuse. */
static bool shares_sweep(const wf_sweep_candidate *candidate) {
    bool shares = candidate->pass_count <= WF_TRANSFORM_AXES && !candidate->has_pointwise &&
                  wf_spares_buffer(candidate);
    for (const wf_pass *pass = candidate->passes; pass < candidate->passes + candidate->pass_count;
         pass++)
        shares = shares && wf_pass_is_plain(pass) &&
                 wf_sweep_kernel_serves(pass, false, WF_LEAST_SHARED_BYTES);
    return shares;
}

/* A tile holds only a few long lines side by side. */
static wf_storage choose_storage(const wf_pass *passes, int count, int64_t element_bytes) {
    return (wf_storage){.has_contiguous_lines =
                            count == 1 && passes->length * element_bytes > 16 << 10};
}

static const wf_traits traits = {.shares_sweep = shares_sweep,
                                 .choose_storage = choose_storage,
                                 .workers = 1,
                                 .least_chunk_bytes = 4 << 20,
                                 .fuses_pointwise = wf_field_tile_fits,
                                 .sweeps_pieces = wf_row_tables_serve,
                                 .twiddles_sources = true,
                                 .group_bytes = 16 << 20,
                                 .borrows_scratch = true};

const wf_cuda_engine wf_builtin_engine = {.chunk_bytes = sizeof(builtin_chunk),
                                          .compile = compile,
                                          .discard = discard,
                                          .run = run,
                                          .traits = &traits,
                                          .serves = serves};
