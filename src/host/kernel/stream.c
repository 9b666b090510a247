/* Moving the bursts of host/traffic.h. */
#include "host/kernel/parts.h"

#include <string.h>

/* Whole lines and partial ones must take the same path to memory: a cached store beside a streamed
 * one would first fetch the line, and stall all stores behind it. */
static void stream_partial_line(char *to, const char *from, int64_t bytes) {
#ifdef __x86_64__
    for (int64_t done = 0; done < bytes;) {
        if ((uintptr_t)(to + done) % 16 == 0 && bytes - done >= 16) {
            _mm_stream_si128((__m128i *)(to + done),
                             _mm_loadu_si128((const __m128i *)(from + done)));
            done += 16;
        } else {
            int word = 0;
            memcpy(&word, from + done, sizeof word);
            _mm_stream_si32((int *)(to + done), word);
            done += sizeof word;
        }
    }
#else
    memcpy(to, from, (size_t)bytes);
#endif
}

void fence(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/* Deals with the next row's ragged ends, and leaves its whole lines to be streamed. */
WF_INLINE void begin_row(wf_traffic *traffic) {
    wf_outflow *outflow = traffic->outflow;
    const char *from = outflow->from.first;
    char *to = outflow->to;
    int64_t bytes = outflow->from.bytes;
    int64_t head = -(int64_t)((uintptr_t)to % WF_CACHE_LINE);
    if (head < 0 && !outflow->has_carry) {
        head = wf_min(bytes, head + WF_CACHE_LINE);
        stream_partial_line(to, from, head);
    }
    int64_t tail = (int64_t)((uint64_t)(bytes - head) % WF_CACHE_LINE);
    if (tail > 0 && outflow->carry_offset != 0)
        memcpy((char *)from + outflow->carry_offset, from + bytes - WF_CACHE_LINE, WF_CACHE_LINE);
    else if (tail > 0)
        stream_partial_line(to + bytes - tail, from + bytes - tail, tail);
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
        for (int64_t i = 0; i < lines; i++)
            stream_line(to + i * WF_CACHE_LINE, from + i * WF_CACHE_LINE);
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
