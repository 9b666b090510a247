/* The cufft engine. Slice by slice: a gather if cuFFT cannot read the source, one cuFFT call, and a
 * pack if it cannot write the target. */
#include "cuda/copy/copier.h"
#include "cuda/cufft/slicing.h"
#include "cuda/engine.h"

#include "core/sizes.h"

#include <stdlib.h>

typedef struct {
    wf_transform *transform;
    int64_t source_offset, target_offset; /* in bytes, for the sides that cuFFT touches */
    int64_t first_pack, end_pack;
} slice_call;

/* One way to run a chunk. Its scratch holds the buffers, and then cuFFT's work area. */
typedef struct {
    wf_slicing slicing;
    slice_call *calls; /* NULL until it is built */
    wf_copier gathers, packs;
    int64_t pack_offset, buffer_bytes, work_bytes;
} route;

/* Few programs ever pass an array that is not aligned to the complex type, so the route for those
 * is built on first use. If the plan's scratch area is too small for it, it gets its own. */
typedef struct {
    wf_device *device;
    route usual, misaligned;
    int64_t scratch_bytes;
    wf_memory extra_scratch;
} cufft_chunk;

static void clear_route(route *way, wf_device *device) {
    for (int64_t i = 0; way->calls && i < way->slicing.count; i++)
        wf_transform_release(device, way->calls[i].transform);
    free(way->calls);
    wf_copier_free(&way->gathers);
    wf_copier_free(&way->packs);
    *way = (route){.slicing = way->slicing};
}

static wefft_status add_slice(route *way, wf_device *device, int64_t index) {
    const wf_sweep *sweep = way->slicing.sweep;
    const wf_chunk *chunk = way->slicing.chunk;
    wf_slice slice = wf_slicing_slice(&way->slicing, index);
    slice_call *call = &way->calls[index];
    WF_TRY(wf_transform_acquire(device, &slice.shape, &call->transform));
    way->work_bytes = wf_max(way->work_bytes, (int64_t)wf_transform_work_bytes(call->transform));

    if (way->slicing.gathers)
        WF_TRY(wf_copier_add(&way->gathers, &sweep->source, &slice.from, 0));
    else
        call->source_offset = wf_view_offset(&sweep->source, &slice.from.region) *
                              wf_element_bytes(sweep->source_type);

    /* cuFFT cannot scale, so what it writes to the target is then packed onto itself. */
    call->first_pack = way->packs.count;
    if (way->slicing.packs || sweep->scale != 1)
        WF_TRY(wf_copier_add_pieces(&way->packs, &slice.to, sweep, chunk));
    call->end_pack = way->packs.count;
    if (!way->slicing.packs)
        call->target_offset =
            wf_view_offset(&sweep->pieces[chunk->first_piece].view, &slice.to.region) *
            wf_element_bytes(sweep->target_type);
    return WEFFT_OK;
}

/* Fills in a route that has only its slicing. */
static wefft_status build_route(route *way, wf_device *device) {
    const wf_sweep *sweep = way->slicing.sweep;
    way->pack_offset = wf_slicing_pack_offset(&way->slicing);
    way->buffer_bytes = wf_slicing_buffer_bytes(&way->slicing);
    way->calls = calloc((size_t)way->slicing.count, sizeof *way->calls);
    if (!way->calls)
        return wf_out_of_memory("the slices of a sweep");
    for (int64_t i = 0; i < way->slicing.count; i++)
        WF_TRY(add_slice(way, device, i));
    wefft_type source = sweep->source_type;
    wefft_type target = sweep->target_type;
    wf_copy_operation gather = {source, wf_working_type(sweep, source), 1, WF_STORE};
    wf_copy_operation pack = {wf_working_type(sweep, target), target, sweep->scale, WF_STORE};
    WF_TRY(wf_copier_prepare(&way->gathers, device, gather));
    return wf_copier_prepare(&way->packs, device, pack);
}

/* Cuts the slices down if they need more than the allowance, given cuFFT's work area for one of
 * them. Says whether they became smaller. */
static bool shrink(wf_slicing *slicing, int64_t work_bytes) {
    int64_t needed = wf_slicing_buffer_bytes(slicing) + work_bytes;
    int64_t allowed = wf_scratch_allowance(slicing->sweep);
    if (needed <= allowed)
        return false;
    int64_t bytes = wf_slicing_slice_bytes(slicing);
    int64_t fitting = (int64_t)((double)bytes * (double)allowed / (double)needed);
    wf_slicing smaller =
        wf_slicing_choose(slicing->sweep, slicing->chunk, slicing->access, fitting);
    if (wf_slicing_slice_bytes(&smaller) >= bytes)
        return false;
    *slicing = smaller;
    return true;
}

/* Only a finished cuFFT plan tells its work area. */
static wefft_status try_slices(const wf_slicing *slicing, wf_device *device, wf_transform **trial) {
    wf_slice slice = wf_slicing_slice(slicing, 0);
    return wf_transform_replace(device, &slice.shape, trial);
}

static wf_slicing fit_buffers(const wf_sweep *sweep, const wf_chunk *chunk, wf_access access) {
    wf_slicing slicing = wf_slicing_choose(sweep, chunk, access, INT64_MAX);
    shrink(&slicing, 0);
    return slicing;
}

/* The largest slices whose buffers and work area stay within the allowance. */
static wefft_status choose_slicing(wf_slicing *slicing, wf_device *device, wf_transform **trial) {
    WF_TRY(try_slices(slicing, device, trial));
    /* cuFFT asks for a work area when it cannot do the lines in one pass. On strided lines it then
     * takes longer than two transposes and a transform of contiguous ones. */
    if (slicing->access == WF_ANY_LINES && wf_transform_work_bytes(*trial) > 0) {
        *slicing = fit_buffers(slicing->sweep, slicing->chunk, WF_CONTIGUOUS_LINES);
        WF_TRY(try_slices(slicing, device, trial));
    }
    while (shrink(slicing, (int64_t)wf_transform_work_bytes(*trial)))
        WF_TRY(try_slices(slicing, device, trial));
    return WEFFT_OK;
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    cufft_chunk *self = compiled;
    self->device = device;
    self->usual.slicing = fit_buffers(sweep, chunk, WF_ANY_LINES);
    self->misaligned.slicing = fit_buffers(sweep, chunk, WF_BUFFERS_ONLY);
    wf_transform *trial = NULL;
    wefft_status status = choose_slicing(&self->usual.slicing, device, &trial);
    if (status == WEFFT_OK)
        status = build_route(&self->usual, device);
    wf_transform_release(device, trial);

    self->scratch_bytes = self->usual.buffer_bytes + self->usual.work_bytes;
    int64_t reserve = wf_slicing_buffer_bytes(&self->misaligned.slicing);
    if (reserve <= wf_scratch_allowance(sweep))
        self->scratch_bytes = wf_max(self->scratch_bytes, reserve);
    *scratch_bytes = (size_t)self->scratch_bytes;
    return status;
}

static void discard(void *compiled) {
    cufft_chunk *self = compiled;
    clear_route(&self->usual, self->device);
    clear_route(&self->misaligned, self->device);
    wf_device_release(&self->extra_scratch);
}

static wefft_status run_route(const route *way, CUstream stream, const void *source,
                              void *const *targets, void *scratch) {
    const wf_slicing *slicing = &way->slicing;
    void *work = way->work_bytes > 0 ? (char *)scratch + way->buffer_bytes : NULL;
    for (int64_t i = 0; i < slicing->count; i++) {
        const slice_call *call = &way->calls[i];
        char *from = slicing->gathers ? scratch : (char *)source + call->source_offset;
        char *to = from;
        if (!slicing->packs)
            to = (char *)targets[0] + call->target_offset;
        else if (!slicing->packs_source)
            to = (char *)scratch + way->pack_offset;
        if (slicing->gathers)
            WF_TRY(wf_copier_run(&way->gathers, stream, i, i + 1, source, &scratch));
        WF_TRY(
            wf_transform_run(call->transform, stream, slicing->sweep->direction, from, to, work));
        WF_TRY(wf_copier_run(&way->packs, stream, call->first_pack, call->end_pack, to, targets));
    }
    return WEFFT_OK;
}

static wefft_status build_misaligned_route(cufft_chunk *self) {
    route *way = &self->misaligned;
    wefft_status status = build_route(way, self->device);
    int64_t needed = way->buffer_bytes + way->work_bytes;
    if (status == WEFFT_OK && needed > self->scratch_bytes)
        status = wf_device_allocate(self->device, (size_t)needed, &self->extra_scratch);
    if (status != WEFFT_OK)
        clear_route(way, self->device);
    return status;
}

static bool suits_arrays(const wf_slicing *slicing, const void *source, const void *target) {
    uintptr_t alignment = (uintptr_t)wf_element_bytes(wf_working_type(slicing->sweep, WEFFT_C128));
    return (slicing->gathers || (uintptr_t)source % alignment == 0) &&
           (slicing->packs || (uintptr_t)target % alignment == 0);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    cufft_chunk *self = compiled;
    bool is_usual = suits_arrays(&self->usual.slicing, sources[0], targets[0]);
    const route *way = is_usual ? &self->usual : &self->misaligned;
    if (!way->calls)
        WF_TRY(build_misaligned_route(self));
    if (!is_usual && self->extra_scratch.address)
        scratch = self->extra_scratch.address;
    return run_route(way, stream, sources[0], targets, scratch);
}

/* A sweep is one cuFFT plan. It ends while it still has many planes, which is what small slices
 * need. */
static bool shares_sweep(const wf_sweep_candidate *candidate) {
    for (int i = 0; i < candidate->pass_count; i++)
        if (!wf_pass_is_plain(&candidate->passes[i]))
            return false;
    return candidate->pass_count <= WF_TRANSFORM_AXES &&
           (candidate->is_whole_array || wf_has_planes_enough(candidate));
}

static wf_storage choose_storage(const wf_pass *passes, int count, int64_t element_bytes) {
    return (wf_storage){.has_contiguous_lines =
                            count == 1 && passes->length * element_bytes > 8 << 10};
}

static const wf_traits traits = {.shares_sweep = shares_sweep,
                                 .choose_storage = choose_storage,
                                 .workers = 1,
                                 .least_chunk_bytes = 4 << 20,
                                 .twiddles_sources = true,
                                 .keeps_lines_whole = true,
                                 .group_bytes = 16 << 20,
                                 .borrows_scratch = true};

static void describe(FILE *file) {
    int version = 0;
    wf_cuda.cufftGetVersion(&version);
    fprintf(file, "version %d.%d\n", version / 1000, version % 1000 / 100);
}

const wf_cuda_engine wf_cufft_engine = {.chunk_bytes = sizeof(cufft_chunk),
                                        .compile = compile,
                                        .discard = discard,
                                        .run = run,
                                        .traits = &traits,
                                        .describe = describe};
