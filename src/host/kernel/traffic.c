/* Moving the flows of host/traffic.h, where kernel/prefetch.h cannot. */
#include "host/kernel/parts.h"

#include <string.h>

void fence(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

WF_INLINE void store_whole_lines(char *to, const char *from, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i += WF_CACHE_LINE)
        for (size_t part = 0; part < WF_CACHE_LINE; part += sizeof(vector))
            store_nontemporal(to + i + part, load(from + i + part));
}

void store_row_nontemporal(char *to, const char *from, int64_t bytes) {
    int64_t head = wf_min(bytes, (int64_t)(-(uintptr_t)to % WF_CACHE_LINE));
    int64_t tail = (int64_t)((uint64_t)(bytes - head) % WF_CACHE_LINE);
    if (head > 0)
        memcpy(to, from, (size_t)head);
    store_whole_lines(to + head, from + head, bytes - head - tail);
    if (tail > 0)
        memcpy(to + bytes - tail, from + bytes - tail, (size_t)tail);
}

/* Copies the next row's ragged ends through the cache. Its whole lines are left to store. */
WF_INLINE void begin_row(wf_nontemporal_flow *flow) {
    enum { ROWS_AHEAD = 8 };
    wf_outflow *outflow = flow->outflow;
    const char *from = outflow->from.first;
    char *to = outflow->to;
    int64_t bytes = outflow->from.bytes;
    int64_t head = -(int64_t)((uintptr_t)to % WF_CACHE_LINE);
    if (head < 0 && !outflow->has_carry) {
        head = wf_min(bytes, head + WF_CACHE_LINE);
        prefetch(to + ROWS_AHEAD * outflow->to_pitch);
        memcpy(to, from, (size_t)head);
    }
    int64_t tail = (int64_t)((uint64_t)(bytes - head) % WF_CACHE_LINE);
    if (tail > 0 && outflow->carry_offset != 0) {
        memcpy((char *)from + outflow->carry_offset, from + bytes - WF_CACHE_LINE, WF_CACHE_LINE);
    } else if (tail > 0) {
        prefetch(to + bytes - 1 + ROWS_AHEAD * outflow->to_pitch);
        memcpy(to + bytes - tail, from + bytes - tail, (size_t)tail);
    }
    flow->from = from + head;
    flow->to = to + head;
    flow->lines_left = (int64_t)((uint64_t)(bytes - head) / WF_CACHE_LINE);
    outflow->from.first += outflow->from.pitch;
    outflow->to += outflow->to_pitch;
    flow->outflow += --outflow->from.rows == 0;
}

static void store_flow_lines(wf_nontemporal_flow *flow, int64_t wanted) {
    while (wanted > 0) {
        if (flow->lines_left == 0) {
            if (flow->outflow == flow->outflows_end)
                return;
            begin_row(flow);
        }
        int64_t lines = wf_min(wanted, flow->lines_left);
        const char *from = flow->from;
        char *to = flow->to;
        flow->from += lines * WF_CACHE_LINE;
        flow->to += lines * WF_CACHE_LINE;
        flow->lines_left -= lines;
        wanted -= wf_max(1, lines);
        store_whole_lines(to, from, lines * WF_CACHE_LINE);
    }
}

static bool begin_prefetched_row(wf_prefetch *ahead) {
    if (ahead->rows.rows == 0)
        return false;
    int64_t head = (int64_t)((uintptr_t)ahead->rows.first % WF_CACHE_LINE);
    ahead->next = ahead->rows.first - head;
    ahead->lines_left = wf_divide_up(head + ahead->rows.bytes, WF_CACHE_LINE);
    ahead->rows.first += ahead->rows.pitch;
    ahead->rows.rows--;
    return true;
}

static void prefetch_lines(wf_prefetch *ahead, int64_t wanted) {
    while (wanted > 0 && (ahead->lines_left > 0 || begin_prefetched_row(ahead))) {
        int64_t lines = wf_min(wanted, ahead->lines_left);
        for (int64_t i = 0; i < lines; i++)
            prefetch(ahead->next + i * WF_CACHE_LINE);
        ahead->next += lines * WF_CACHE_LINE;
        ahead->lines_left -= lines;
        wanted -= lines;
    }
}

int64_t prefetch_all_but_run(wf_prefetch *ahead, int64_t wanted, int64_t most) {
    while (wanted >= ahead->lines_left && ahead->rows.rows > 0) {
        wanted -= ahead->lines_left;
        prefetch_lines(ahead, ahead->lines_left);
        begin_prefetched_row(ahead);
    }
    if (wanted >= ahead->lines_left) {
        wanted = ahead->lines_left;
        ahead->pace = (wf_pace){0};
    }
    prefetch_lines(ahead, wanted - most);
    return wf_min(wanted, most);
}

int64_t store_all_but_run(wf_nontemporal_flow *flow, int64_t wanted, int64_t most) {
    while (wanted >= flow->lines_left && flow->outflow < flow->outflows_end) {
        wanted -= flow->lines_left;
        store_flow_lines(flow, flow->lines_left);
        begin_row(flow);
        wanted -= flow->lines_left == 0;
    }
    if (wanted >= flow->lines_left) {
        wanted = flow->lines_left;
        flow->pace = (wf_pace){0};
    }
    store_flow_lines(flow, wanted - most);
    return wf_max(0, wf_min(wanted, most));
}

void move_owed_lines(wf_traffic *traffic) {
    prefetch_lines(&traffic->source, collect(&traffic->source.pace, 0));
    prefetch_lines(&traffic->target, collect(&traffic->target.pace, 0));
    store_flow_lines(&traffic->stores, collect(&traffic->stores.pace, 0));
}

void prefetch_rows(wf_rows rows) {
    prefetch_lines(&(wf_prefetch){.rows = rows}, INT64_MAX);
}

void drain(wf_nontemporal_flow *flow) {
    store_flow_lines(flow, INT64_MAX);
}
