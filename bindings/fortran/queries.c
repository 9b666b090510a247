/* Questions whose answers or failures are texts, in Fortran's notation. */
#include "shim.h"

#include <stdlib.h>
#include <string.h>

wefft_status wefft_f_report(const wefft_f_plan *plan, char **text) {
    size_t size = 0;
    *text = NULL;
    FILE *file = open_memstream(text, &size);
    wefft_notation earlier = wefft_set_notation(WEFFT_FORTRAN_NOTATION);
    wefft_status status = wefft_f_end_call(earlier, wefft_plan_report(plan->handle, file));
    if (file)
        (void)fclose(file);
    if (status != WEFFT_OK)
        free(*text);
    return status;
}

char *wefft_f_options(const wefft_plan *plan) {
    char *options = strdup(wefft_plan_options(plan));
    if (options)
        wefft_f_reverse_grids(options);
    return options;
}

char *wefft_f_printed(void (*print)(FILE *)) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    print(file);
    if (file)
        (void)fclose(file);
    return text;
}

wefft_status wefft_f_wavenumbers(const wefft_plan *plan, int axis, double length, bool is_odd,
                                 double *wavenumbers) {
    wefft_notation earlier = wefft_set_notation(WEFFT_FORTRAN_NOTATION);
    return wefft_f_end_call(earlier, (is_odd ? wefft_plan_odd_wavenumbers : wefft_plan_wavenumbers)(
                                         plan, axis, length, wavenumbers));
}

wefft_status wefft_f_problem_output(const wefft_problem *problem, wefft_type *type,
                                    int64_t *shape) {
    wefft_notation earlier = wefft_set_notation(WEFFT_FORTRAN_NOTATION);
    return wefft_f_end_call(earlier, wefft_problem_output(problem, type, shape));
}
