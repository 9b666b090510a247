/* The builtin engine. A pass is one kernel, and so are two passes whose
 * planes stay in shared memory or in L2. */
#include "cuda/builtin/long_lines.h"
#include "cuda/builtin/sweep_chain.h"
#include "cuda/builtin/sweep_kernel.h"
#include "cuda/builtin/sweep_tables.h"
#include "cuda/cufft/transform.h"
#include "cuda/engine.h"
#include "cuda/pointwise/field_tile.h"
#include "cuda/row_tables.h"

#include "core/sizes.h"
#include "platform/line_maps.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(wf_sweep_arguments) <= 4096 &&
                   offsetof(wf_plane_arguments, second.to[WF_MOST_PLANE_SEGMENTS]) <= 4096,
               "a kernel's arguments have at most 4 KiB");

enum { ALIGNED, MISALIGNED };

typedef struct {
    wf_device *device;
    wf_plane_limits limits;
    const wf_sweep *sweep;
    int pass_count;
    wf_sweep_tables tables[WF_AXES];
    wf_row_table from_rows, to_rows;
    wf_sweep_launches launches;
} builtin_chunk;

/* Of the list, that one kernel takes. */
static int launches_in(const wf_sweep_launch *launch) {
    return launch->planes.count > 0 ? 2 : 1;
}

static wefft_status acquire_kernel(const wf_device *device, wf_sweep_launch *launch, int which) {
    wf_sweep_variant passes[2];
    for (int i = 0; i < launches_in(launch); i++) {
        passes[i] = launch[i].variant;
        if (which == MISALIGNED)
            passes[i].from.has_pairs = passes[i].to.has_pairs = false;
    }
    wf_cuda_kernel kernel =
        launches_in(launch) == 2
            ? wf_plane_kernel(passes, &launch->plane.variant)
            : wf_sweep_kernel(passes, device->most_shared_bytes, &launch->kernels[which].lines);
    launch->kernels[which].shared_bytes = kernel.shared_bytes;
    return wf_module_acquire(device, &kernel, &launch->kernels[which].module);
}

static wf_sweep_launch model_of(const builtin_chunk *self, int index) {
    wf_sweep_launch model = wf_model_launch(self->sweep, index);
    model.variant.from.has_rows = self->from_rows.offsets.address != NULL;
    model.variant.to.has_rows = self->to_rows.offsets.address != NULL;
    model.arguments.tables = self->tables[index].addresses;
    return model;
}

static wefft_status make_counters(const builtin_chunk *self, wf_sweep_launch *launch) {
    int64_t bytes = (WF_FIRST_SLICE_COUNTER + 2 * (int64_t)launch->plane.order.slices) *
                    (int64_t)sizeof(unsigned);
    void *zeros = calloc((size_t)bytes, 1);
    wefft_status status = zeros ? wf_device_add_table(self->device, zeros, bytes, &launch->counters)
                                : wf_out_of_memory("a sweep");
    free(zeros);
    return status;
}

static wefft_status add_chain(builtin_chunk *self, const wf_chunk *chunk, size_t *scratch_bytes) {
    wf_sweep_launch models[WF_TRANSFORM_AXES];
    for (int i = 0; i < self->pass_count; i++)
        models[i] = model_of(self, i);
    return wf_list_chain_launches(self->sweep, chunk, models, &self->limits, &self->launches,
                                  scratch_bytes);
}

/* With a table of its rows, an end in stacked pieces counts as one array. So a pass in place is one
 * launch, however many pieces it has. */
static wefft_status add_lone_pass(builtin_chunk *self, const wf_chunk *chunk,
                                  size_t *scratch_bytes) {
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
        part = (wf_chunk){chunk->source, chunk->target, .piece_count = 1};
    }
    wf_sweep_launch model = model_of(self, 0);
    return wf_list_line_launches(&sweep, &part, &model, &self->limits, &self->launches,
                                 scratch_bytes);
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    builtin_chunk *self = compiled;
    *self = (builtin_chunk){
        .limits = {device->multiprocessors, device->most_shared_bytes, device->l2_bytes},
        .device = device,
        .sweep = sweep,
        .pass_count = sweep->pass_count};
    *scratch_bytes = 0;
    for (int i = 0; i < self->pass_count; i++)
        WF_TRY(wf_sweep_tables_make(&self->tables[i], device, &sweep->passes[i], sweep->is_single));
    WF_TRY(wf_sweep_tables_add_twiddle(self->tables, device, sweep));
    WF_TRY(self->pass_count > 1 ? add_chain(self, chunk, scratch_bytes)
                                : add_lone_pass(self, chunk, scratch_bytes));
    for (int64_t i = 0; i < self->launches.count; i += launches_in(&self->launches.at[i])) {
        WF_TRY(acquire_kernel(device, &self->launches.at[i], ALIGNED));
        if (self->launches.at[i].plane.order.slices > 0)
            WF_TRY(make_counters(self, &self->launches.at[i]));
    }
    return WEFFT_OK;
}

static void discard(void *compiled) {
    builtin_chunk *self = compiled;
    for (int64_t i = 0; i < self->launches.count; i++) {
        wf_module_release(self->launches.at[i].kernels[ALIGNED].module);
        wf_module_release(self->launches.at[i].kernels[MISALIGNED].module);
        wf_device_drop_table(self->device, &self->launches.at[i].counters);
    }
    free(self->launches.at);
    if (self->device) {
        wf_device_drop_table(self->device, &self->from_rows.offsets);
        wf_device_drop_table(self->device, &self->to_rows.offsets);
    }
    for (int i = 0; i < self->pass_count; i++)
        wf_sweep_tables_free(&self->tables[i], self->device);
}

/* Like wf_set_sweep_address, for the rows in a second buffer, given that the first suits. */
static bool set_rows(wf_sweep_rows *rows, const wf_row_table *table, void *const *addresses,
                     wefft_type type, wf_line_access access) {
    if (!access.has_rows)
        return true;
    *rows = wf_row_table_bind(table, addresses);
    return !access.has_pairs || rows->gap % wf_element_bytes(type) == 0;
}

/* Takes the addresses of each wf_launch_array. Returns whether they are aligned. */
static bool bind(const builtin_chunk *self, const wf_sweep_launch *launch,
                 void *const *const *arrays, wf_sweep_arguments *arguments) {
    void *const *sources = arrays[launch->reads], *const *targets = arrays[launch->writes];
    const wf_sweep_variant *variant = &launch->variant;
    *arguments = launch->arguments;
    bool is_aligned = wf_set_sweep_address(&arguments->from, sources[0], launch->from_offset,
                                           variant->from_type, variant->from);
    for (int s = 0; s < launch->segment_count; s++)
        is_aligned &=
            wf_set_sweep_address(&arguments->to[s], targets[launch->segments[s].piece],
                                 launch->segments[s].offset, variant->to_type, variant->to);
    is_aligned &= set_rows(&arguments->from_rows, &self->from_rows, sources, variant->from_type,
                           variant->from);
    is_aligned &=
        set_rows(&arguments->to_rows, &self->to_rows, targets, variant->to_type, variant->to);
    return is_aligned;
}

/* Few programs ever pass a misaligned array, so the kernel for those is compiled on first use. */
static wefft_status compile_if_new(const builtin_chunk *self, wf_sweep_launch *launch, int which) {
    return launch->kernels[which].module ? WEFFT_OK : acquire_kernel(self->device, launch, which);
}

static wefft_status enqueue(const builtin_chunk *self, const wf_sweep_launch *launch, int which,
                            CUstream stream, int64_t blocks, void *arguments) {
    if (self->device->open_graph)
        return wf_module_record(launch->kernels[which].module, self->device, blocks, arguments);
    return wf_module_launch(launch->kernels[which].module, stream, blocks,
                            (unsigned)launch->kernels[which].shared_bytes, arguments);
}

static wefft_status run_pass(const builtin_chunk *self, wf_sweep_launch *launch, CUstream stream,
                             void *const *const *arrays) {
    wf_sweep_arguments arguments;
    int which = bind(self, launch, arrays, &arguments) ? ALIGNED : MISALIGNED;
    WF_TRY(compile_if_new(self, launch, which));
    int64_t blocks = wf_divide_up(arguments.lines, launch->kernels[which].lines);
    /* Neighbouring axes go opposite ways, so a pass begins with what the last one left in L2. */
    arguments.first_block = launch->variant.pass.axis % 2 ? (unsigned)blocks - 1 : 0;
    return enqueue(self, launch, which, stream, blocks, &arguments);
}

static wefft_status run_planes(const builtin_chunk *self, wf_sweep_launch *launch, CUstream stream,
                               void *const *const *arrays) {
    const wf_plane_launch *plane = &launch->plane;
    wf_plane_arguments arguments = {.order = plane->order,
                                    .slice_bytes = plane->slice_planes * launch->planes.bytes,
                                    .counters = launch->counters.address};
    for (int i = 0; i < 2; i++)
        arguments.slice_lines[i] = (unsigned)(plane->slice_planes * launch->planes.lines[i]);
    bool is_aligned = bind(self, &launch[0], arrays, &arguments.second);
    memcpy(arguments.first, &arguments.second, sizeof arguments.first);
    is_aligned &= bind(self, &launch[1], arrays, &arguments.second);
    if (plane->variant.has_column_aside)
        wf_set_sweep_address(&arguments.second.factor, arrays[WF_SOURCE_ARRAY][0],
                             launch[1].factor_offset, launch->variant.from_type,
                             launch->variant.from);
    int which = is_aligned ? ALIGNED : MISALIGNED;
    WF_TRY(compile_if_new(self, launch, which));
    return enqueue(self, launch, which, stream, plane->blocks, &arguments);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    const builtin_chunk *self = compiled;
    void *const *arrays[] = {
        [WF_SOURCE_ARRAY] = sources, [WF_TARGET_ARRAY] = targets, [WF_SCRATCH_ARRAY] = &scratch};
    for (int64_t i = 0; i < self->launches.count; i += launches_in(&self->launches.at[i])) {
        wf_sweep_launch *launch = &self->launches.at[i];
        WF_TRY((launches_in(launch) == 2 ? run_planes : run_pass)(self, launch, stream, arrays));
    }
    return WEFFT_OK;
}

static bool serves(const wf_device *device, const wf_sweep *sweep) {
    (void)device;
    return sweep->pass_count > 0 && wf_pass_points(sweep->passes) <= WF_MOST_CUDA_POINTS;
}

/* Any plain passes can go in slices, which serves only to spare a buffer. */
static bool suits_slices(const wf_sweep_candidate *candidate) {
    bool suits = candidate->pass_count <= WF_TRANSFORM_AXES && !candidate->has_pointwise &&
                 wf_spares_buffer(candidate);
    for (const wf_pass *pass = candidate->passes; pass < candidate->passes + candidate->pass_count;
         pass++)
        suits = suits && wf_pass_is_plain(pass) &&
                wf_sweep_kernel_serves(pass, false, WF_LEAST_SHARED_BYTES);
    return suits;
}

/* The pass beside a pointwise step stays alone, so that the step can fuse, unless it pads an
 * operator's planes. */
static bool shares_sweep(const wf_sweep_candidate *candidate) {
    return candidate->meets_pointwise ? wf_suits_operator_slices(candidate)
                                      : wf_suits_plane_kernel(candidate) || suits_slices(candidate);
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
                                 .avoids_ragged_rows = true,
                                 .borrows_scratch = true};

const wf_cuda_engine wf_builtin_engine = {.chunk_bytes = sizeof(builtin_chunk),
                                          .compile = compile,
                                          .discard = discard,
                                          .run = run,
                                          .traits = &traits,
                                          .serves = serves};
