/* The host's answers to the planner. They are the same under every engine. */
#include "host/traits.h"

#include "host/four_step/four_step_pass.h"

enum { MOST_PASSES = 2, LEAST_PLANES = 3, MOST_PLANE_BYTES = 5 << 20, RESIDENT_BYTES = 1 << 20 };

/* Such an array stays in cache, and so gains nothing by planes. Threads still gain a barrier. */
static bool is_resident(const wf_sweep_candidate *candidate) {
    return candidate->workers == 1 &&
           candidate->bytes < wf_min(RESIDENT_BYTES, candidate->cache_bytes
                                                         ? candidate->cache_bytes / 2
                                                         : INT64_MAX);
}

static bool shares_sweep(const wf_sweep_candidate *candidate) {
    if (candidate->pass_count > MOST_PASSES || is_resident(candidate))
        return false;
    for (int i = 0; i < candidate->pass_count; i++)
        if (candidate->passes[i].length > WF_LONGEST_TILE ||
            wf_needs_four_step(&candidate->passes[i]))
            return false;
    if (wf_spares_buffer(candidate) && candidate->sparing_passes <= MOST_PASSES)
        return true;
    /* A plane without the fastest axis serves only to spare a buffer, unless it takes that in. */
    if (candidate->row_planes > WF_MOST_INTERLEAVED_FIELDS && candidate->splits_cheaply)
        return false;
    /* Nor does a lone worker gain by one that is much of its array. */
    if (candidate->workers == 1 && LEAST_PLANES * wf_held_bytes(candidate) > candidate->bytes)
        return false;
    return wf_held_bytes(candidate) <= MOST_PLANE_BYTES && wf_has_planes_enough(candidate);
}

static wf_storage choose_storage(const wf_pass *passes, int count, int64_t element_bytes) {
    (void)passes;
    (void)count;
    (void)element_bytes;
    return (wf_storage){.is_padded = true};
}

static bool fuses_any_pointwise(const wf_pass *passes, int count, bool is_single,
                                const wf_operator *op, int block_bytes) {
    (void)block_bytes;
    (void)passes;
    (void)count;
    (void)is_single;
    (void)op;
    return true;
}

static bool sweeps_any_pieces(const wf_pass *passes, int count, bool is_single, bool are_stacked) {
    (void)passes;
    (void)count;
    (void)is_single;
    (void)are_stacked;
    return true;
}

wf_traits wf_host_traits(wf_engine_id engine, int threads) {
    (void)engine;
    return (wf_traits){.shares_sweep = shares_sweep,
                       .choose_storage = choose_storage,
                       .fuses_pointwise = fuses_any_pointwise,
                       .sweeps_pieces = sweeps_any_pieces,
                       .workers = threads,
                       .resident_bytes = RESIDENT_BYTES,
                       .least_chunk_bytes = 64 << 10,
                       .least_swept_bytes = 1 << 20,
                       .group_bytes = 1 << 20,
                       .round_bytes = 512 << 10,
                       .overlaps_receives = true,
                       .reads_peers = true,
                       .overwrites_real_rows = true};
}
