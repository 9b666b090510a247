/* Words the definitions of a sweep's kernel: those of its passes, their layouts and their tiles. */
#include "cuda/builtin/sweep_kernel.h"

#include "core/text.h"
#include "cuda/builtin/sweep_tile.h"

wf_cuda_kernel wf_sweep_kernel(const wf_sweep_variant *variant, int most_shared_bytes,
                               int *block_lines) {
    wf_sweep_tile tile = wf_choose_sweep_tile(variant, most_shared_bytes);
    wf_cuda_kernel kernel = {.source = &wf_sweep_source,
                             .threads = tile.lines * tile.line_threads,
                             .shared_bytes = tile.bytes};
    wf_define_pass(variant, kernel.definitions);
    wf_append(kernel.definitions, sizeof kernel.definitions,
              " -DFROM=%s -DTO=%s -DFROM_ACROSS=%d -DTO_ACROSS=%d -DFACTOR_ACROSS=%d "
              "-DFROM_PAIRS=%d -DTO_PAIRS=%d -DLOOPS=%d -DINDEX=%s -DSEGMENTS=%d -DLINES=%d "
              "-DLINE_THREADS=%d -DPITCH=%d -DPADDING=%d -DBLOCKS=%d",
              wf_scalar_name(variant->from_type), wf_scalar_name(variant->to_type),
              variant->from.is_across, variant->to.is_across, variant->factor.is_across,
              variant->from.has_pairs, variant->to.has_pairs, variant->loops,
              variant->is_wide ? "Wide" : "unsigned", variant->segments, tile.lines,
              tile.line_threads, tile.pitch, tile.padding, tile.blocks);
    wf_append(kernel.definitions, sizeof kernel.definitions, " -DFROM_ROWS=%d -DTO_ROWS=%d",
              variant->from.has_rows, variant->to.has_rows);
    *block_lines = tile.lines;
    return kernel;
}
