/* Moving the bursts of host/traffic.h. */
#include "host/kernel/parts.h"

#include <string.h>

void fence(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/* Copies the next row's ragged ends through the cache, and leaves its whole lines to be streamed.
 */
WF_INLINE void begin_row(wf_traffic *traffic) {
    enum { ROWS_AHEAD = 8 };
    wf_outflow *outflow = traffic->outflow;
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
    traffic->from = from + head;
    traffic->to = to + head;
    traffic->lines_left = (int64_t)((uint64_t)(bytes - head) / WF_CACHE_LINE);
    outflow->from.first += outflow->from.pitch;
    outflow->to += outflow->to_pitch;
    traffic->outflow += --outflow->from.rows == 0;
}

WF_INLINE void stream_lines(wf_traffic *traffic, int64_t wanted) {
    while (wanted > 0) {
        if (traffic->lines_left == 0) {
            if (traffic->outflow == traffic->outflows_end)
                return;
            begin_row(traffic);
        }
        int64_t lines = wf_min(wanted, traffic->lines_left);
        const char *from = traffic->from;
        char *to = traffic->to;
        traffic->from += lines * WF_CACHE_LINE;
        traffic->to += lines * WF_CACHE_LINE;
        traffic->lines_left -= lines;
        wanted -= wf_max(1, lines);
        for (int64_t i = 0; i < lines * WF_CACHE_LINE; i += WF_CACHE_LINE)
            for (size_t part = 0; part < WF_CACHE_LINE; part += sizeof(vector))
                stream(to + i + part, load(from + i + part));
    }
}

WF_INLINE void prefetch_lines(wf_prefetch *ahead) {
    const char *next = ahead->next;
    for (int i = 0; i < WF_BURST_LINES; i++, next += WF_CACHE_LINE) {
        if (next >= ahead->end) {
            if (ahead->rows.rows == 0)
                break;
            next = ahead->rows.first - (uintptr_t)ahead->rows.first % WF_CACHE_LINE;
            ahead->end = ahead->rows.first + ahead->rows.bytes;
            ahead->rows.first += ahead->rows.pitch;
            ahead->rows.rows--;
        }
        prefetch(next);
    }
    ahead->next = next;
}

void move_bursts(wf_traffic *traffic) {
    do {
        prefetch_lines(&traffic->prefetches[0]);
        prefetch_lines(&traffic->prefetches[1]);
        stream_lines(traffic, WF_BURST_LINES);
        traffic->credit += traffic->interval;
    } while (traffic->credit < 0);
}

void drain(wf_traffic *traffic) {
    stream_lines(traffic, INT64_MAX);
}
