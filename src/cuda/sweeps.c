/* Hands each sweep to an engine, chunk by chunk. */
#include "cuda/sweeps.h"

#include "core/sizes.h"
#include "cuda/builtin/bounce_engine.h"
#include "cuda/builtin/sweep_tile.h"
#include "cuda/cufft/slicing.h"
#include "cuda/engine.h"
#include "cuda/four_step.h"

#include <stdlib.h>

typedef struct {
    wf_device *device;
    const wf_cuda_engine *engine;
    int chunk_count;
    char *chunks;
    wf_separate_twiddle twiddle; /* zeroed if there is none, or the engine applies it */
    size_t table_bytes;          /* that this sweep was the first to need */
} compiled_sweep;

static void *chunk_of(const compiled_sweep *compiled, int chunk) {
    return compiled->chunks + (size_t)chunk * compiled->engine->chunk_bytes;
}

void wf_cuda_sweep_discard(void *compiled) {
    compiled_sweep *self = compiled;
    if (!self)
        return;
    wf_device_drain(self->device);
    for (int chunk = 0; self->chunks && chunk < self->chunk_count; chunk++)
        self->engine->discard(chunk_of(self, chunk));
    wf_separate_twiddle_free(&self->twiddle);
    free(self->chunks);
    free(self);
}

static wefft_status compile_chunks(compiled_sweep *self, const wf_sweep *sweep,
                                   size_t *scratch_bytes) {
    self->chunks = calloc((size_t)sweep->chunk_count, self->engine->chunk_bytes);
    if (!self->chunks)
        return wf_out_of_memory("a sweep");
    *scratch_bytes = 0;
    for (int chunk = 0; chunk < sweep->chunk_count; chunk++) {
        size_t bytes = 0;
        WF_TRY(self->engine->compile(chunk_of(self, chunk), self->device, sweep,
                                     &sweep->chunks[chunk], &bytes));
        if (bytes > *scratch_bytes)
            *scratch_bytes = bytes;
    }
    if (sweep->passes[0].twiddle.order && self->engine != &wf_builtin_engine &&
        self->engine != &wf_bounce_engine)
        return wf_separate_twiddle_make(&self->twiddle, self->device, sweep);
    return WEFFT_OK;
}

static const wf_cuda_engine *engine_for(const wf_device *device, const wf_sweep *sweep) {
    static const wf_cuda_engine *const by_passes_before[] = {
        &wf_lone_pointwise_engine, &wf_fused_pointwise_engine, &wf_sliced_operator_engine};
    if (sweep->pointwise.happens)
        return by_passes_before[sweep->pointwise.passes_before];
    if (device->engine->serves && device->engine->serves(device, sweep))
        return device->engine;
    if (sweep->hermitian.first)
        return &wf_hermitian_engine;
    if (sweep->pass_count > 0 && !wf_pass_is_plain(&sweep->passes[0]))
        return &wf_line_engine;
    return wf_sweep_transforms(sweep) ? &wf_cufft_engine : &wf_copy_engine;
}

wefft_status wf_cuda_sweep_compile(void *context, const wf_sweep *sweep, void **compiled,
                                   size_t *scratch_bytes) {
    wf_device *device = context;
    /* For both types, and whether or not the sweep copies: a misaligned array may make it. */
    int element_bytes =
        (int)wf_max(wf_element_bytes(sweep->source_type), wf_element_bytes(sweep->target_type));
    WF_TRY(wf_check_launch_shape(device->launch_shape, element_bytes));
    device->copies.widest_element_bytes =
        (int)wf_max(device->copies.widest_element_bytes, element_bytes);
    const wf_cuda_engine *engine = engine_for(device, sweep);
    int64_t run_bytes = WF_PEER_RUN_BYTES;
    if (engine == &wf_builtin_engine)
        WF_TRY(wf_shortest_peer_run(sweep, device->most_shared_bytes, &run_bytes));
    compiled_sweep *self = malloc(sizeof *self);
    if (!self)
        return wf_out_of_memory("a sweep");
    *self = (compiled_sweep){
        .device = device,
        .engine = run_bytes < WF_PEER_RUN_BYTES ? &wf_bounce_engine : engine,
        .chunk_count = sweep->chunk_count,
    };
    size_t earlier_bytes = device->table_bytes;
    wefft_status status = compile_chunks(self, sweep, scratch_bytes);
    self->table_bytes = device->table_bytes - earlier_bytes;
    if (status == WEFFT_OK)
        *compiled = self;
    else
        wf_cuda_sweep_discard(self);
    return status;
}

size_t wf_cuda_sweep_table_bytes(const void *compiled) {
    const compiled_sweep *self = compiled;
    return self->table_bytes;
}

static bool can_record(const wf_cuda_engine *engine) {
    return engine == &wf_builtin_engine || engine == &wf_fused_pointwise_engine ||
           engine == &wf_lone_pointwise_engine || engine == &wf_hermitian_engine;
}

wefft_status wf_cuda_sweep_run(void *compiled, int chunk, void *const *sources,
                               void *const *targets, void *scratch) {
    compiled_sweep *self = compiled;
    if (self->device->open_graph && !can_record(self->engine))
        return WEFFT_UNSUPPORTED; /* no fault, so the thread's last message stays */
    CUstream stream = wf_device_stream(self->device);
    if (self->twiddle.module)
        WF_TRY(wf_separate_twiddle_run(&self->twiddle, stream, chunk, sources[0]));
    return self->engine->run(chunk_of(self, chunk), stream, sources, targets, scratch);
}
