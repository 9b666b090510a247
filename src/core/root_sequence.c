/* Making a sequence of roots of unity. */
#include "core/root_sequence.h"

#include "core/error.h"
#include "core/roots.h"
#include "core/sizes.h"

#include <stdlib.h>

static wf_exact root_of_any_power(const wf_roots *roots, int64_t power) {
    return wf_root(roots, power % roots->order + roots->order);
}

static void fill_sequence(const wf_sequence_terms *terms, const wf_roots *roots,
                          wf_root_sequence *sequence) {
    for (int64_t i = 0; i < WF_SEQUENCE_BLOCK; i++) {
        wf_exact ratio = root_of_any_power(roots, i * terms->step);
        sequence->steps[i] = (wf_complex){(double)(ratio.re - 1), (double)ratio.im};
    }
    for (int64_t i = 0; i < terms->count; i += WF_SEQUENCE_BLOCK) {
        wf_exact root = root_of_any_power(roots, terms->first + i * terms->step);
        wf_exact term = {terms->scale * root.re, terms->scale * root.im};
        wf_complex rounded = {(double)term.re, (double)term.im};
        sequence->starts[i / WF_SEQUENCE_BLOCK] = (wf_block_start){
            rounded, {(double)(term.re - rounded.re), (double)(term.im - rounded.im)}};
    }
}

wefft_status wf_root_sequence_make(wf_sequence_terms terms, wf_root_sequence *sequence,
                                   int64_t *bytes) {
    size_t step_bytes = WF_SEQUENCE_BLOCK * sizeof *sequence->steps;
    size_t start_bytes =
        (size_t)wf_divide_up(terms.count, WF_SEQUENCE_BLOCK) * sizeof *sequence->starts;
    *sequence = (wf_root_sequence){malloc(step_bytes), malloc(start_bytes)};
    if (!sequence->steps || !sequence->starts)
        return wf_out_of_memory("the twiddle factors");
    *bytes += (int64_t)(step_bytes + start_bytes);
    wf_roots roots;
    wefft_status status = wf_roots_make(terms.order, &roots);
    if (status == WEFFT_OK)
        fill_sequence(&terms, &roots, sequence);
    wf_roots_free(&roots);
    return status;
}

void wf_root_sequence_free(wf_root_sequence *sequence) {
    free(sequence->steps);
    free(sequence->starts);
    *sequence = (wf_root_sequence){0};
}
