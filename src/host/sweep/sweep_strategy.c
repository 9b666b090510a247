/* Estimating a sweep's strategy. */
#include "host/sweep/sweep_strategy.h"

#include "core/sizes.h"

/* A result counts on no more of the last-level cache, which others may share. Beyond that, cached
 * stores took 1.2 to 1.5 times as long on a Xeon, even for arrays that its size would hold. */
enum { SHARED_CACHE_OVER_RESULT = 4 };

/* The first pass of a split line stores short runs, so it counts on so many private caches. */
enum { CACHES_FOR_SPLIT_LINE = 16 };

int64_t wf_sweep_bytes(const wf_sweep *sweep) {
    int64_t stored = 0;
    for (int64_t i = 0; i < sweep->piece_count; i++)
        stored += wf_region_volume(&sweep->pieces[i].view.region);
    int64_t read = sweep->pass_count > 0 ? wf_region_volume(&sweep->source.region) : 0;
    return wf_max(read * wf_element_bytes(sweep->source_type),
                  stored * wf_element_bytes(sweep->target_type));
}

static bool stores_into_peers(const wf_sweep *sweep) {
    for (int64_t i = 0; i < sweep->piece_count; i++)
        if (sweep->pieces[i].route == WF_ROUTE_DIRECT)
            return true;
    return false;
}

/* Cached stores stall a bare copy little, and narrow vectors too unless a peer holds the lines, so
 * those gain more by the last level. */
static bool gains_by_streaming(const wf_sweep *sweep, const wf_machine *machine) {
    const wf_pass *pass = sweep->passes;
    int64_t bytes = wf_sweep_bytes(sweep), cache_bytes = machine->private_cache_bytes;
    bool feeds_split_line = pass->interleaves || (pass->twiddle.order && !pass->twiddle.precedes);
    if (feeds_split_line && sweep->piece_count == 1 && bytes <= CACHES_FOR_SPLIT_LINE * cache_bytes)
        return false;
    bool stalls_little =
        sweep->pass_count == 0 || (machine->has_narrow_vectors && !stores_into_peers(sweep));
    return sweep->target_is_cold ||
           (bytes / machine->threads > (stalls_little ? 4 : 1) * cache_bytes &&
            bytes > machine->shared_cache_bytes / SHARED_CACHE_OVER_RESULT);
}

static wf_sweep_strategy estimate(const wf_sweep *sweep, const wf_machine *machine,
                                  bool may_stream) {
    if (may_stream && gains_by_streaming(sweep, machine))
        return WF_STREAMED;
    int64_t near_bytes = machine->private_cache_bytes / 4 * (machine->threads > 1 ? 2 : 3);
    bool is_far = sweep->source_is_cold || wf_sweep_bytes(sweep) / machine->threads >= near_bytes;
    return is_far ? WF_PREFETCHED : WF_CACHED;
}

/* Storing non-temporally to lines that the cache holds can take twice as long. */
wf_sweep_strategy wf_choose_sweep_strategy(const wf_sweep *sweep, const wf_machine *machine,
                                           wf_sweep_strategy wanted) {
    bool may_stream = !sweep->in_place && !sweep->target_is_hot;
    if (wanted == WF_STRATEGY_AUTO)
        return estimate(sweep, machine, may_stream);
    return wanted == WF_STREAMED && !may_stream ? WF_PREFETCHED : wanted;
}
