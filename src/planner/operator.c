/* Checking an operator, and putting it in words. */
#include "planner/operator.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/text.h"

#include <inttypes.h>

static wefft_status check_fields(const char *name, int given, const wf_problem *problem,
                                 int64_t *fields) {
    if (given < 0)
        return wf_fail(WEFFT_INVALID, "the operator's %s is %d; it may not be negative", name,
                       given);
    int64_t elements = *fields = wf_max(1, given);
    for (int d = 0; d < problem->ndim; d++)
        elements = wf_capped_product(elements, wf_max(1, problem->length[d]));
    if (elements > WF_MAX_ELEMENTS)
        return wf_fail(WEFFT_INVALID,
                       "the operator's %s is too large: %d fields have more than 2^56 elements",
                       name, given);
    return WEFFT_OK;
}

wefft_status wf_operator_check(const wefft_operator *given, const wefft_problem *given_problem,
                               const wf_problem *problem, wf_operator *op) {
    bool is_host = problem->platform == WEFFT_HOST;
    *op = (wf_operator){given->side, .function = is_host ? given->function : NULL,
                        .source = is_host ? NULL : given->source};
    WF_TRY(wf_check_enum("side", (int)given->side, WEFFT_OUT));
    WF_TRY(wf_check_reserved("wefft_operator", given->reserved, sizeof given->reserved));
    if (given_problem->batch != 0)
        return wf_fail(WEFFT_INVALID,
                       "batch is %" PRId64 "; an operator counts its own fields, so it must be 0",
                       given_problem->batch);
    if (!op->function && !op->source)
        return wf_fail(WEFFT_INVALID, "the operator has no %s",
                       is_host ? "function, which the host needs" : "source, which a GPU needs");
    WF_TRY(check_fields("from_fields", given->from_fields, problem, &op->fields[WF_FIELDS_BEFORE]));
    return check_fields("to_fields", given->to_fields, problem, &op->fields[WF_FIELDS_AFTER]);
}

void wf_append_operator(char *text, size_t size, const wf_operator *op) {
    if (!wf_is_operator(op)) {
        wf_append(text, size, "none");
        return;
    }
    wf_append(text, size, "side %s, %" PRId64 " field%s to %" PRId64,
              op->side == WEFFT_IN ? "in" : "out", op->fields[WF_FIELDS_BEFORE],
              op->fields[WF_FIELDS_BEFORE] > 1 ? "s" : "", op->fields[WF_FIELDS_AFTER]);
}
