/* Making the tables of an intraline tile. */
#include "host/plan_1d/intraline.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

/* Past the twiddles, by the kernel's load_twice. */
enum { OVERREAD_BYTES = 8 };

/* Addresses so far apart share a set of the first-level cache, which holds at least so many. */
enum { SET_PERIOD_BYTES = 4096, LEAST_WAYS = 8 };

bool wf_intraline_suits(const wf_plan_1d *lines) {
    if (lines->parts || lines->kernel_spectrum || lines->stage_count < 2 ||
        (lines->kind != WF_COMPLEX_LINES && !lines->real_twiddles) ||
        lines->stages[lines->stage_count - 1].radix > WF_LARGEST_UNROLLED_RADIX)
        return false;
    int lanes = lines->format.lanes;
    int radix = lines->stages[0].radix;
    return radix % 4 == 0 && radix % (lanes / 2) == 0 && lines->points >= 2L * lanes;
}

static void fill_twiddles(const wf_butterflies *stage, int64_t half, int64_t run,
                          size_t scalar_bytes, char *to) {
    const char *from = stage->twiddles;
    for (int64_t j = 0; j < stage->span; j++)
        for (int64_t i = 0; i < 2L * (stage->radix - 1); i++, from += scalar_bytes) {
            int64_t index = (j / half * (stage->radix - 1) + i / 2) * 2 * half +
                            (j % half / run * 2 + i % 2) * run + j % run;
            memcpy(to + (size_t)index * scalar_bytes, from, scalar_bytes);
        }
}

/* Of one butterfly in each of two lines. Only narrow vectors come back to a leg's cache line, so
 * wide ones lose nothing by its eviction, and count as having none. */
static int64_t legs_in_one_set(const wf_plan_1d *lines, int64_t line_bytes, int radix) {
    if (!wf_is_narrow(&lines->format))
        return 0;
    int64_t stride = line_bytes / radix;
    return 2L * radix * wf_min(stride & -stride, SET_PERIOD_BYTES) / SET_PERIOD_BYTES;
}

typedef struct {
    const wf_plan_1d *lines;
    int split_run;
} intraline_recipe;

/* Block b of the tile has the frequencies whose first digits are b * half and those after it. A
 * plain tile's first block has those with the first digit 0. */
static wefft_status fill_intraline(const void *recipe, void *made, int64_t *made_bytes) {
    const intraline_recipe *wanted = recipe;
    const wf_plan_1d *lines = wanted->lines;
    wf_intraline *intraline = made;
    const wf_butterflies *first = lines->stages;
    int64_t half = lines->format.lanes / 2;
    int64_t complex_bytes = lines->format.single ? 8 : 16;
    int64_t entries = lines->points / half;
    size_t table_bytes = (size_t)wf_round_up(
        wf_round_up(first->span, half) * (first->radix - 1) * complex_bytes + OVERREAD_BYTES,
        WF_CACHE_LINE);
    int64_t bytes = lines->points * complex_bytes;
    bool sorts = legs_in_one_set(lines, bytes, first[lines->stage_count - 1].radix) >= LEAST_WAYS;
    int32_t *table = calloc((size_t)entries, sizeof *table);
    *intraline =
        (wf_intraline){.twiddles = aligned_alloc(WF_CACHE_LINE, table_bytes),
                       .places = sorts ? NULL : table,
                       .order = sorts ? table : NULL,
                       .copies_legs = legs_in_one_set(lines, bytes, first->radix) > LEAST_WAYS,
                       .line_bytes = wf_round_up(bytes, WF_CACHE_LINE)};
    if (!intraline->twiddles || !table)
        return wf_out_of_memory("the tables of a transform");
    *made_bytes += (int64_t)table_bytes + entries * (int64_t)sizeof *table;
    memset(intraline->twiddles, 0, table_bytes);
    fill_twiddles(first, half, wanted->split_run, (size_t)complex_bytes / 2, intraline->twiddles);
    for (int64_t i = 0; i < entries; i++) {
        int64_t frequency = i / first->span * half + lines->result[i % first->span];
        if (sorts)
            intraline->order[frequency / half] = (int32_t)i;
        else
            intraline->places[i] = (int32_t)(frequency * complex_bytes);
    }
    return WEFFT_OK;
}

static void clear_intraline(void *table) {
    wf_intraline *intraline = table;
    free(intraline->twiddles);
    free(intraline->places);
    free(intraline->order);
}

wefft_status wf_intraline_make(const wf_plan_1d *lines, int split_run, wf_intraline *intraline) {
    static const wf_table_type type = {sizeof(wf_intraline), fill_intraline, clear_intraline};
    wf_table_request request = {&type,
                                {lines->points, lines->stage_direction, lines->format.single,
                                 lines->format.lanes, split_run},
                                &(intraline_recipe){lines, split_run}};
    wf_table_reference *tables = NULL;
    *intraline = (wf_intraline){0};
    WF_TRY(wf_table_acquire(&request, lines->format.account, &tables));
    *intraline = *(const wf_intraline *)wf_table_of(tables);
    intraline->tables = tables;
    return WEFFT_OK;
}

void wf_intraline_free(wf_intraline *intraline) {
    wf_table_release(intraline->tables);
    *intraline = (wf_intraline){0};
}
