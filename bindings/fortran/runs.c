/* Running a plan on Fortran's arrays. */
#include "shim.h"

wefft_status wefft_f_run(const wefft_f_plan *plan, wefft_direction direction, bool waits,
                         const CFI_cdesc_t *from, const CFI_cdesc_t *to) {
    bool is_forward = direction != WEFFT_BACKWARD;
    const void *source = wefft_f_data(plan, is_forward ? WEFFT_IN : WEFFT_OUT, from, "input");
    void *target = wefft_f_data(plan, is_forward ? WEFFT_OUT : WEFFT_IN,
                                !to && plan->in_place ? from : to, "output");
    wefft_notation earlier = wefft_f_begin_collective();
    return wefft_f_end_call(
        earlier, waits ? (is_forward ? wefft_forward : wefft_backward)(plan->handle, source, target)
                       : wefft_start(plan->handle, direction, source, target));
}

wefft_status wefft_f_end(const wefft_f_plan *plan, bool *done) {
    wefft_notation earlier = wefft_set_notation(WEFFT_FORTRAN_NOTATION);
    return wefft_f_end_call(earlier,
                            done ? wefft_test(plan->handle, done) : wefft_wait(plan->handle));
}

wefft_status wefft_f_multiply(const wefft_f_plan *plan, wefft_side side, const CFI_cdesc_t *from,
                              const CFI_cdesc_t *factor, int factor_type, const CFI_cdesc_t *to) {
    const void *source = wefft_f_data(plan, side, from, "input");
    void *target = wefft_f_data(plan, side, to, "output");
    int64_t strides[WEFFT_MAX_DIMS];
    const void *values = wefft_f_factor(plan, !side, factor, &factor_type, strides);
    wefft_notation earlier = wefft_f_begin_collective();
    return wefft_f_end_call(earlier,
                            (side == WEFFT_IN ? wefft_convolve_strided : wefft_modulate_strided)(
                                plan->handle, source, values, factor_type, strides, target));
}

wefft_status wefft_f_convolve_with(const wefft_f_plan *plan, const CFI_cdesc_t *from, int axis,
                                   wefft_callback *callback, void *context, const CFI_cdesc_t *to) {
    const void *source = wefft_f_data(plan, WEFFT_IN, from, "input");
    void *target = wefft_f_data(plan, WEFFT_IN, to, "output");
    wefft_notation earlier = wefft_f_begin_collective();
    return wefft_f_end_call(
        earlier, wefft_convolve_with(plan->handle, source, axis, callback, context, target));
}

wefft_status wefft_f_apply(const wefft_f_plan *plan, const CFI_cdesc_t *from, const CFI_cdesc_t *to,
                           void *context) {
    if (plan->fields[0] == 0)
        wefft_f_refuse("the plan has no operator; give create one");
    wefft_side side = !plan->operator_side;
    const void *source = wefft_f_fields(plan, side, plan->fields[0], from, "input");
    void *target = wefft_f_fields(plan, side, plan->fields[1], to, "output");
    wefft_notation earlier = wefft_f_begin_collective();
    return wefft_f_end_call(earlier, wefft_apply(plan->handle, source, target, context));
}
