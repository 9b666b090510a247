/* The prefetch quota: a butterfly's share of the traffic of host/traffic.h. It is spread between
 * the loads and the stores of the legs: in one burst, the same lines stall the arithmetic for as
 * long as they take. */
#ifndef WF_HOST_KERNEL_PREFETCH_H
#define WF_HOST_KERNEL_PREFETCH_H

#include "host/kernel/parts.h"

/* A butterfly has a moment for each load and store of an entry, and a prefetch in so many. That is
 * enough to move a tile in and out during two stages. */
enum { MOMENTS_PER_PREFETCH = 4 * WF_CACHE_LINE / (int)sizeof(complex_vector) };

typedef struct {
    const char *source;
    int64_t source_step; /* at most a cache line */
    const char *from;    /* NULL: the target is prefetched, and not stored non-temporally */
    char *to;
    int64_t target_lines;
} prefetch_quota;

WF_INLINE int64_t claim_prefetches(wf_prefetch *ahead, int64_t entries, int64_t most,
                                   const char **first) {
    int64_t lines = collect(&ahead->pace, entries);
    if (lines > most || lines >= ahead->lines_left)
        lines = prefetch_all_but_run(ahead, lines, most);
    *first = ahead->next;
    ahead->next += lines * WF_CACHE_LINE;
    ahead->lines_left -= lines;
    return lines;
}

WF_INLINE void claim_stores(wf_nontemporal_flow *flow, int entries, int64_t most,
                            prefetch_quota *claim) {
    int64_t lines = collect(&flow->pace, entries);
    if (lines > most || lines >= flow->lines_left)
        lines = store_all_but_run(flow, lines, most);
    claim->target_lines = lines;
    claim->from = flow->from;
    claim->to = flow->to;
    flow->from += lines * WF_CACHE_LINE;
    flow->to += lines * WF_CACHE_LINE;
    flow->lines_left -= lines;
}

/* Spreads the source's lines over `most` prefetches. Without any, they prefetch what is at hand. */
WF_INLINE prefetch_quota claim_source(wf_traffic *traffic, int64_t entries, int64_t most) {
    prefetch_quota claim = {.source = (const char *)traffic};
    if (traffic->source.pace.rate > 0) {
        int64_t lines = claim_prefetches(&traffic->source, entries, most, &claim.source);
        claim.source_step = (int64_t)((uint64_t)lines * WF_CACHE_LINE / (uint64_t)most);
    }
    return claim;
}

WF_INLINE int64_t prefetches_in_butterfly(int radix) {
    return wf_divide_up(2L * radix, MOMENTS_PER_PREFETCH);
}

WF_INLINE prefetch_quota claim_for_butterfly(wf_traffic *traffic, int entries) {
    int64_t most = prefetches_in_butterfly(entries);
    prefetch_quota claim = claim_source(traffic, entries, most);
    if (traffic->stores.pace.rate > 0) {
        claim_stores(&traffic->stores, entries, most, &claim);
    } else if (traffic->target.pace.rate > 0) {
        const char *first = NULL;
        claim.target_lines = claim_prefetches(&traffic->target, entries, most, &first);
        claim.to = (char *)first;
    }
    return claim;
}

/* With few registers and little work in each, a butterfly cannot afford a claim of its own. Narrow
 * vectors claim the source's lines for a whole loop of them, and move the others in one burst. */
WF_INLINE prefetch_quota claim_for_loop(wf_traffic *traffic, int64_t butterflies, int radix) {
    if (!IS_NARROW)
        return (prefetch_quota){0};
    int64_t entries = butterflies * radix;
    prefetch_quota claim =
        claim_source(traffic, entries, butterflies * prefetches_in_butterfly(radix));
    if (owe(&traffic->target.pace, entries) | owe(&traffic->stores.pace, entries))
        move_owed_lines(traffic);
    return claim;
}

/* Before each butterfly of such a loop, which then passes every moment below 2 * radix to
 * spend_quota, once. */
WF_INLINE void renew_claim(prefetch_quota *claim, wf_traffic *traffic, int radix) {
    if (!IS_NARROW)
        *claim = claim_for_butterfly(traffic, radix);
}

WF_INLINE void spend_quota(prefetch_quota *claim, int moment) {
    if (moment % MOMENTS_PER_PREFETCH != 0)
        return;
    prefetch(claim->source);
    claim->source += claim->source_step;
    if (IS_NARROW)
        return;
    int64_t line = moment / MOMENTS_PER_PREFETCH;
    WF_FORGET(claim->target_lines);
    if (line >= claim->target_lines)
        return;
    int64_t offset = line * WF_CACHE_LINE;
    if (!claim->from) {
        prefetch(claim->to + offset);
        return;
    }
    for (size_t part = 0; part < WF_CACHE_LINE; part += sizeof(vector))
        store_nontemporal(claim->to + offset + part, load(claim->from + offset + part));
}

#endif
