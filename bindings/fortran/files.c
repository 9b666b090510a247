/* Saving and loading Fortran's arrays. */
#include "shim.h"

/* As the library counts them. Without a batch, an axis beyond the problem's is that of fields. */
static int64_t fields_of(const wefft_f_plan *plan, const CFI_cdesc_t *array) {
    if (plan->batch > 1)
        return plan->batch;
    bool has_axis = array->base_addr && array->rank == plan->ndim + 1;
    return has_axis && array->dim[plan->ndim].extent > 1 ? array->dim[plan->ndim].extent : 0;
}

wefft_status wefft_f_use_file(const wefft_f_plan *plan, bool saves, wefft_side side,
                              const CFI_cdesc_t *array, const char *path, const int *fields) {
    int64_t count = fields ? *fields : fields_of(plan, array);
    void *data = wefft_f_fields(plan, side, count > 0 ? count : 1, array, "array");
    wefft_notation earlier = wefft_f_begin_collective();
    if (!fields && array->rank == 0) /* an address shows no fields, so they are the plan's */
        return wefft_f_end_call(earlier, saves ? wefft_save(plan->handle, side, data, path)
                                               : wefft_load(plan->handle, side, data, path));
    return wefft_f_end_call(earlier,
                            saves ? wefft_save_fields(plan->handle, side, count, data, path)
                                  : wefft_load_fields(plan->handle, side, count, data, path));
}
