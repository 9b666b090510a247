/* Describing a pointwise step to its kernel. */
#include "cuda/pointwise/pointwise_kernels.h"

#include "core/sizes.h"
#include "core/text.h"
#include "cuda/builtin/sweep_kernel.h"
#include "cuda/pointwise/field_tile.h"

#include <inttypes.h>

_Static_assert(WF_POINT_AXES == WEFFT_MAX_DIMS, "a kernel knows every axis");

static void define_points(const wf_pointwise *pointwise, wefft_type type, int axis,
                          wf_cuda_kernel *kernel) {
    const wf_operator *op = pointwise->op;
    kernel->statements = op ? op->source : NULL;
    wf_append(kernel->definitions, sizeof kernel->definitions,
              " -DWF_SCALAR=%s -DWF_VALUE=%s -DWF_FROM_FIELDS=%" PRId64 " -DWF_TO_FIELDS=%" PRId64
              " -DWF_NDIM=%d -DIS_OPERATOR=%d -DVALUE=%s -DAXIS=%d",
              wf_scalar_name(type), wf_is_complex(type) ? "complex" : "real",
              op ? op->fields[WF_FIELDS_BEFORE] : 1, op ? op->fields[WF_FIELDS_AFTER] : 1,
              pointwise->ndim, op != NULL, wf_is_complex(type) ? "Complex" : "SCALAR", axis);
}

wf_cuda_kernel wf_lone_pointwise_kernel(const wf_pointwise *pointwise, wefft_type type, int loops,
                                        bool is_wide, bool is_aligned) {
    wf_cuda_kernel kernel = wf_scalar_kernel(&wf_pointwise_source, type);
    wf_append(kernel.definitions, sizeof kernel.definitions,
              " --fmad=false -DLOOPS=%d -DINDEX=%s -DIS_ALIGNED=%d", loops,
              is_wide ? "Wide" : "unsigned", is_aligned);
    define_points(pointwise, type, 0, &kernel);
    return kernel;
}

wf_cuda_kernel wf_fused_pointwise_kernel(const wf_sweep_variant *variant,
                                         const wf_pointwise *pointwise, int most_shared_bytes,
                                         int *block_lines) {
    wf_field_tile tile = wf_choose_field_tile(variant, pointwise->op, most_shared_bytes);
    wf_cuda_kernel kernel = {.source = &wf_pointwise_sweep_source,
                             .threads = tile.turn.threads,
                             .shared_bytes = tile.turn.bytes,
                             .starts_early = true};
    wf_define_pass(variant, kernel.definitions);
    wf_define_layout(variant, &tile.turn, kernel.definitions);
    wf_append(kernel.definitions, sizeof kernel.definitions, " -DTOGETHER=%d", tile.together);
    define_points(pointwise, wf_type_of(variant->is_single, wf_width_after(&variant->pass) == 2),
                  variant->pass.axis, &kernel);
    *block_lines = tile.turn.lines / tile.together;
    return kernel;
}

/* A rank holds under 2^47 elements, and each axis wastes less than a bit. */
wf_view wf_pack_indices(const wf_pointwise *pointwise, wf_point_arguments *arguments) {
    wf_view packed = {pointwise->factor.region, {0}};
    wf_axis_order order = wf_view_order(&pointwise->factor);
    for (int i = WF_AXES - 1, shift = 0; i >= 0; i--) {
        int d = order.axis[i], bits = 0;
        if (d == WF_BATCH_AXIS)
            continue;
        while ((int64_t)1 << bits < packed.region.count[d])
            bits++;
        packed.stride[d] = (int64_t)1 << shift;
        arguments->start[d] = packed.region.start[d];
        arguments->mask[d] = ((int64_t)1 << bits) - 1;
        arguments->shift[d] = shift;
        shift += bits;
    }
    return packed;
}

void wf_bind_points(const wf_pointwise *pointwise, wf_point_arguments *arguments) {
    const wf_pointwise_arguments *given = pointwise->pointwise_arguments;
    const wf_view *factor = &given->factor_view;
    arguments->operand = pointwise->op ? given->context : (void *)given->factor;
    arguments->has_complex_factor = wf_is_complex(given->type);
    for (int d = 0; d < pointwise->ndim; d++)
        arguments->factor_stride[d] =
            factor->region.count[d] > 1 ? factor->stride[d] << arguments->has_complex_factor : 0;
}
