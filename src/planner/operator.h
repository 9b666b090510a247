/* An operator that has been checked: the user's part in a pointwise step of several fields. */
#ifndef WF_PLANNER_OPERATOR_H
#define WF_PLANNER_OPERATOR_H

#include "planner/problem.h"

enum { WF_FIELDS_BEFORE, WF_FIELDS_AFTER };

/* Zeroed, it stands for none. */
typedef struct {
    wefft_side side;
    int64_t fields[2];         /* before and after the pointwise step */
    wefft_pointwise *function; /* NULL unless the platform is the host */
    const char *source;        /* NULL unless it is a GPU */
} wf_operator;

/* The result borrows the source. */
wefft_status wf_operator_check(const wefft_operator *given, const wefft_problem *given_problem,
                               const wf_problem *problem, wf_operator *op);

static inline bool wf_is_operator(const wf_operator *op) {
    return op->fields[WF_FIELDS_BEFORE] > 0;
}

static inline int64_t wf_most_fields(const wf_operator *op) {
    return op->fields[op->fields[WF_FIELDS_AFTER] > op->fields[WF_FIELDS_BEFORE]];
}

/* Appends a text such as "side in, 6 fields to 3", or "none". */
void wf_append_operator(char *text, size_t size, const wf_operator *op);

#endif
