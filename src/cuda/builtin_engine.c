/* The builtin engine: a sweep along one axis, with any turn, is one kernel and needs no scratch. */
#include "cuda/engine.h"
#include "cuda/sweep_launches.h"
#include "cuda/sweep_tables.h"

#include "core/sizes.h"

#include <stdlib.h>

_Static_assert(sizeof(wf_sweep_arguments) <= 4096, "a kernel's arguments have at most 4 KiB");

enum { ALIGNED, MISALIGNED };

typedef struct {
    wf_device *device;
    const wf_sweep *sweep;
    wf_sweep_tables tables;
    wf_sweep_launches launches;
} builtin_chunk;

static wefft_status acquire_kernel(const wf_device *device, wf_sweep_launch *launch, int which) {
    wf_sweep_form form = launch->form;
    if (which == MISALIGNED)
        form.from.has_pairs = form.to.has_pairs = false;
    wf_kernel kernel =
        wf_sweep_kernel(&form, device->most_shared_bytes, &launch->kernels[which].lines);
    launch->kernels[which].shared_bytes = kernel.shared_bytes;
    return wf_module_acquire(device, &kernel, &launch->kernels[which].module);
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    builtin_chunk *self = compiled;
    *self = (builtin_chunk){.device = device, .sweep = sweep};
    *scratch_bytes = 0;
    wf_sweep_launch model = {.form = {.pass = sweep->passes[0],
                                      .direction = sweep->direction,
                                      .is_single = sweep->is_single,
                                      .turns = sweep->turn.happens,
                                      .from_type = sweep->source_type,
                                      .to_type = sweep->target_type},
                             .arguments.scale = {sweep->scale, sweep->turn.scale}};
    WF_TRY(wf_sweep_tables_make(&self->tables, device, &model.form, &model.arguments));
    WF_TRY(wf_list_sweep_launches(sweep, chunk, &model, &self->launches));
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
    wf_sweep_tables_free(&self->tables, self->device);
}

/* Returns whether the array suits a kernel that takes its scalars in pairs, or need not. */
static bool set_address(wf_sweep_array *array, const void *first, int64_t offset, wefft_type type,
                        wf_line_access access) {
    array->first = (char *)first + offset * wf_element_bytes(type);
    return !access.has_pairs ||
           (uintptr_t)array->first % (uintptr_t)wf_element_bytes(wf_complex_type(type)) == 0;
}

/* Only a run tells the factor's type. */
static void set_factor(const wf_sweep_launch *launch, const wf_operand *operand,
                       wf_sweep_arguments *arguments) {
    set_address(&arguments->factor, operand->factor, launch->factor_offset, operand->type,
                launch->form.factor);
    arguments->has_complex_factor = wf_is_complex(operand->type);
    if (!arguments->has_complex_factor)
        return;
    arguments->factor.step *= 2;
    for (int loop = 0; loop < launch->form.loops; loop++)
        arguments->factor.stride[loop] *= 2;
}

/* Few programs ever pass a misaligned array, so the kernel for those is compiled on first use. */
static wefft_status run_launch(const builtin_chunk *self, wf_sweep_launch *launch, CUstream stream,
                               const void *source, void *const *targets) {
    const wf_sweep_form *form = &launch->form;
    wf_sweep_arguments arguments = launch->arguments;
    bool is_aligned =
        set_address(&arguments.from, source, launch->from_offset, form->from_type, form->from);
    for (int s = 0; s < launch->segment_count; s++)
        is_aligned &= set_address(&arguments.to[s], targets[launch->segments[s].piece],
                                  launch->segments[s].offset, form->to_type, form->to);
    if (form->turns)
        set_factor(launch, self->sweep->turn.operand, &arguments);
    int which = is_aligned ? ALIGNED : MISALIGNED;
    if (!launch->kernels[which].module)
        WF_TRY(acquire_kernel(self->device, launch, which));
    return wf_module_launch(launch->kernels[which].module, stream,
                            wf_divide_up(arguments.lines, launch->kernels[which].lines),
                            (unsigned)launch->kernels[which].shared_bytes, &arguments);
}

static wefft_status run(void *compiled, CUstream stream, const void *source, void *const *targets,
                        void *scratch) {
    (void)scratch;
    const builtin_chunk *self = compiled;
    for (int64_t i = 0; i < self->launches.count; i++)
        WF_TRY(run_launch(self, &self->launches.at[i], stream, source, targets));
    return WEFFT_OK;
}

const wf_cuda_engine wf_builtin_engine = {sizeof(builtin_chunk), compile, discard, run};
