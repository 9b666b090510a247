/* A host sweep's line in the report. */
#include "host/sweep/compiled_sweep.h"

#include <inttypes.h>

static void print_pass(const wf_host_pass *pass, FILE *file) {
    const wf_fourier_plan *plan = pass->lines.fourier;
    const wf_strategy *strategy = &pass->fourier.strategy;
    if (!plan) {
        (void)fprintf(file, "; %d lines to a tile", pass->tile_lines);
        return;
    }
    for (int i = 0; i < plan->radices.count; i++)
        (void)fprintf(file, "%s%d", i ? "x" : "; radices ", plan->radices.radix[i]);
    if (strategy->is_intraline)
        (void)fputs(", intraline", file);
    else
        (void)fprintf(file, ", %" PRId64 " lines at a time",
                      strategy->batch_lines * strategy->batch_strips);
}

void wf_host_print_sweep(const void *sweep, FILE *file) {
    const wf_compiled_sweep *compiled = sweep;
    (void)fprintf(file, "%s", wf_strategy_name(compiled->strategy));
    for (int i = 0; i < compiled->move_count; i++) {
        const wf_move *move = &compiled->moves[i];
        if (move->four_step_pass)
            (void)fputs("; four-step", file);
        else if (move->interleaved_pass)
            (void)fputs("; interleaved fields", file);
        else if (move->along)
            print_pass(&move->pass, file);
    }
    (void)fputc('\n', file);
}
