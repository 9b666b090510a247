/* What long_pass_plan.c prepares and long_pass.c runs. */
#ifndef WF_HOST_LONG_LINE_H
#define WF_HOST_LONG_LINE_H

#include "host/long_pass.h"

struct wf_long_pass {
    wf_pass_request request;
    int64_t scalar_bytes;
    int64_t points, size;
    void *chirp, *chirp_spectrum, *real_twiddles;
    wf_line_maps maps;                   /* of a pass that is not plain, whose levels run forward */
    int64_t held_bytes;                  /* of such a line, as it is before or after */
    wf_view natural, transposed, result; /* of the matrix */
    wf_host_pass levels[2];
    int64_t line_bytes, transposed_bytes;
    /* Lines that lie side by side are copied in and out in bundles, which use whole cache lines. */
    int bundle_axis;
    int64_t bundle_lines;
};

/* Whether the levels take the line as it is, or in pairs of reals. */
static inline bool wf_suits_levels(const wf_long_pass *pass) {
    return !pass->chirp && !pass->maps.parts &&
           (pass->request.pass.kind == WF_COMPLEX_LINES || pass->real_twiddles);
}

/* Whether they also leave it finished. */
static inline bool wf_ends_with_levels(const wf_long_pass *pass) {
    return wf_suits_levels(pass) && pass->request.pass.kind != WF_REAL_TO_COMPLEX;
}

/* The scratch holds a slot for each line of a bundle, the transposed matrix, the pieces as parts of
 * a matrix, and the levels' own scratch. */
static inline int64_t wf_slot_bytes(const wf_long_pass *pass) {
    return pass->held_bytes + pass->line_bytes;
}

static inline int64_t wf_matrix_piece_bytes(const wf_long_pass *pass) {
    return wf_round_up(pass->request.pieces.most * (int64_t)(sizeof(wf_view) + sizeof(void *)),
                       WF_CACHE_LINE);
}

#endif
