/* Fits the copy kernel to a list of moves, and launches it. */
#include "cuda/copy/copier.h"

#include "core/lists.h"
#include "core/sizes.h"
#include "geometry/copy_shape.h"

#include <limits.h>
#include <stdlib.h>

_Static_assert((int)WF_JOB_LOOPS == (int)WF_AXES, "a job holds any copy");

enum {
    WIDEST_ACCESS = 16,
    LEAST_LOOPS = 3, /* fewer would save nothing, and make more kernels to compile */
    LAUNCH_TILES = INT_MAX / WF_LAUNCH_JOBS
};

struct wf_move {
    wf_copy_shape shape;
    int64_t from_element, to_element; /* where the copy begins in each view */
    int64_t target;
};

wefft_status wf_copier_add(wf_copier *copier, const wf_view *from, const wf_view *to,
                           int64_t target) {
    wf_region common = wf_region_intersect(&from->region, &to->region);
    if (wf_region_volume(&common) == 0)
        return WEFFT_OK;
    wf_move *moves = wf_with_room(copier->moves, copier->count, &copier->capacity, sizeof *moves);
    if (!moves)
        return wf_out_of_memory("a list of copies");
    copier->moves = moves;
    copier->moves[copier->count++] = (wf_move){
        .shape = wf_copy_shape_of(common.count, from->stride, to->stride),
        .from_element = wf_view_offset(from, &common),
        .to_element = wf_view_offset(to, &common),
        .target = target,
    };
    return WEFFT_OK;
}

wefft_status wf_copier_add_pieces(wf_copier *copier, const wf_view *source, const wf_sweep *sweep,
                                  const wf_chunk *chunk) {
    for (int64_t i = 0; i < chunk->piece_count; i++) {
        const wf_view *piece = &sweep->pieces[chunk->first_piece + i].view;
        WF_TRY(copier->collects ? wf_copier_add(copier, piece, source, i)
                                : wf_copier_add(copier, source, piece, i));
    }
    return WEFFT_OK;
}

static int fastest_source_loop(const wf_copy_shape *shape) {
    int fastest = 0;
    for (int loop = 1; loop < shape->loops; loop++)
        if (shape->from_stride[loop] > 0 && shape->from_stride[loop] < shape->from_stride[fastest])
            fastest = loop;
    return fastest;
}

/* Whether every row is made of whole, equally aligned runs of `elements` on both sides. */
static bool has_units_of(const wf_copy_shape *shape, int elements) {
    if (shape->from_stride[0] != 1 || shape->to_stride[0] != 1 || shape->count[0] % elements != 0)
        return false;
    for (int loop = 1; loop < shape->loops; loop++)
        if (shape->from_stride[loop] % elements != 0 || shape->to_stride[loop] % elements != 0)
            return false;
    return true;
}

/* Units and tiles are measured on the wider side. */
static int element_bytes_of(const wf_copy_operation *operation) {
    return (int)wf_max(wf_element_bytes(operation->from_type),
                       wf_element_bytes(operation->to_type));
}

static wf_copy_variant choose_variant(const wf_copier *copier, const wf_copy_operation *operation) {
    wf_copy_variant variant = {.operation = *operation,
                               .unit_elements = WIDEST_ACCESS / element_bytes_of(operation),
                               .loops = LEAST_LOOPS};
    for (int64_t i = 0; i < copier->count; i++) {
        const wf_copy_shape *shape = &copier->moves[i].shape;
        while (variant.unit_elements > 1 && !has_units_of(shape, variant.unit_elements))
            variant.unit_elements /= 2;
        variant.loops = (int)wf_max(variant.loops, shape->loops);
        variant.transposes |= fastest_source_loop(shape) != 0;
    }
    if (variant.transposes)
        variant.unit_elements = 1;
    return variant;
}

static int unit_bytes_of(const wf_copy_variant *variant) {
    return variant->unit_elements * element_bytes_of(&variant->operation);
}

static int tile_units_of(const wf_copy_variant *variant) {
    return variant->shape.width * variant->shape.height / variant->unit_elements;
}

wf_cuda_kernel wf_copy_kernel(const wf_copy_variant *variant) {
    const wf_copy_operation *operation = &variant->operation;
    wf_cuda_kernel kernel = {.source = &wf_copy_source, .threads = variant->shape.threads};
    snprintf(kernel.definitions, sizeof kernel.definitions,
             "-DFROM=%s -DTO=%s -DLANES=%d -DEFFECT=%d "
             "-DTILE_UNITS=%d -DTHREADS=%d -DLOOPS=%d -DTRANSPOSES=%d -DSCALES=%d",
             wf_scalar_name(operation->from_type), wf_scalar_name(operation->to_type),
             variant->unit_elements << wf_is_complex(operation->to_type), (int)operation->effect,
             tile_units_of(variant), variant->shape.threads, variant->loops, variant->transposes,
             operation->scale != 1);
    return kernel;
}

static wf_copy_face face_of(const wf_copy_job *job, const wf_copy_variant *variant) {
    return (wf_copy_face){.element_bytes = element_bytes_of(&variant->operation),
                          .unit_bytes = unit_bytes_of(variant),
                          .transposes = variant->transposes,
                          .count = {job->count[0], job->count[1]}};
}

static void choose_tile(wf_copy_job *job, const wf_copy_variant *variant) {
    wf_copy_face face = face_of(job, variant);
    wf_tile tile = wf_choose_tile(variant->shape, &face);
    job->width_log2 = tile.width_log2;
    job->height_log2 = tile.height_log2;
    job->tiles = wf_divide_up(job->count[0], (int64_t)1 << job->width_log2) *
                 wf_divide_up(job->count[1], (int64_t)1 << job->height_log2);
    for (int loop = 2; loop < WF_JOB_LOOPS; loop++)
        job->tiles *= job->count[loop];
}

/* Loop 0 is the target's fastest, and loop 1 becomes the source's if that is another. */
static wf_copy_job make_job(const wf_copy_shape *shape, const wf_copy_variant *variant) {
    wf_copy_job job = {0};
    int second = (int)wf_max(1, fastest_source_loop(shape));
    for (int loop = 0; loop < WF_JOB_LOOPS; loop++) {
        int taken = loop;
        if (loop == 1 || loop == second)
            taken = 1 + second - loop;
        int stride_unit = loop == 0 ? 1 : variant->unit_elements;
        job.count[loop] = shape->count[taken];
        job.from_stride[loop] = shape->from_stride[taken] / stride_unit;
        job.to_stride[loop] = shape->to_stride[taken] / stride_unit;
    }
    job.count[0] /= variant->unit_elements;
    return job;
}

static bool keeps_to_sectors(const long long stride[WF_JOB_LOOPS], const wf_copy_variant *variant) {
    for (int loop = 0; loop < WF_JOB_LOOPS; loop++)
        if (stride[loop] > 1 && stride[loop] * unit_bytes_of(variant) % WF_SECTOR_BYTES != 0)
            return false;
    return true;
}

static wf_copy_load load_of(const wf_copy_job *job, const wf_copy_variant *variant) {
    wf_copy_load load = {.face = face_of(job, variant),
                         .reads_whole_sectors = keeps_to_sectors(job->from_stride, variant),
                         .writes_whole_sectors = keeps_to_sectors(job->to_stride, variant),
                         .faces = 1};
    for (int loop = 2; loop < WF_JOB_LOOPS; loop++)
        load.faces *= (double)job->count[loop];
    return load;
}

wefft_status wf_copier_prepare(wf_copier *copier, wf_device *device, wf_copy_operation operation) {
    if (copier->count == 0)
        return WEFFT_OK;
    copier->variant = choose_variant(copier, &operation);
    wf_copy_job first = make_job(&copier->moves[0].shape, &copier->variant);
    wf_copy_face face = face_of(&first, &copier->variant);
    copier->variant.shape =
        device->launch_shape.threads ? device->launch_shape : wf_default_launch_shape(&face);
    /* The moves of one slice go in one launch. */
    int64_t targets = 1;
    for (int64_t i = 0; i < copier->count; i++)
        targets = wf_max(targets, copier->moves[i].target + 1);
    for (int64_t i = 0; i < copier->count; i++) {
        wf_copy_job job = make_job(&copier->moves[i].shape, &copier->variant);
        wf_copy_load load = load_of(&job, &copier->variant);
        load.launches = 1.0 / (double)wf_min(targets, WF_LAUNCH_JOBS);
        wf_workload_add(&device->copies, &load);
    }
    wf_cuda_kernel kernel = wf_copy_kernel(&copier->variant);
    return wf_module_acquire(device, &kernel, &copier->module);
}

static wefft_status launch(const wf_copier *copier, CUstream stream, wf_copy_arguments *arguments) {
    const wf_copy_variant *variant = &copier->variant;
    int shared_bytes =
        wf_tile_shared_bytes(tile_units_of(variant) * unit_bytes_of(variant), variant->transposes);
    int64_t tiles = 0;
    for (unsigned i = 0; i < arguments->job_count; i++)
        tiles = wf_max(tiles, arguments->jobs[i].tiles);
    for (; arguments->first_tile < tiles; arguments->first_tile += LAUNCH_TILES) {
        int64_t blocks = wf_min(tiles - arguments->first_tile, LAUNCH_TILES) * arguments->job_count;
        WF_TRY(wf_module_launch(copier->module, stream, blocks, (unsigned)shared_bytes, arguments));
    }
    return WEFFT_OK;
}

wefft_status wf_copier_run(const wf_copier *copier, CUstream stream, int64_t first, int64_t end,
                           const void *source, void *const *targets) {
    const wf_copy_operation *operation = &copier->variant.operation;
    for (; first < end; first += WF_LAUNCH_JOBS) {
        wf_copy_arguments arguments = {.scale = operation->scale,
                                       .job_count = (unsigned)wf_min(end - first, WF_LAUNCH_JOBS)};
        for (unsigned i = 0; i < arguments.job_count; i++) {
            const wf_move *move = &copier->moves[first + i];
            wf_copy_job *job = &arguments.jobs[i];
            *job = make_job(&move->shape, &copier->variant);
            choose_tile(job, &copier->variant);
            const char *from = copier->collects ? targets[move->target] : source;
            char *to = copier->collects ? (void *)source : targets[move->target];
            job->from = from + move->from_element * wf_element_bytes(operation->from_type);
            job->to = to + move->to_element * wf_element_bytes(operation->to_type);
        }
        WF_TRY(launch(copier, stream, &arguments));
    }
    return WEFFT_OK;
}

void wf_copier_free(wf_copier *copier) {
    wf_module_release(copier->module);
    free(copier->moves);
    *copier = (wf_copier){0};
}
