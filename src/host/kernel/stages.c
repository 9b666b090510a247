/* The stages of the built-in engine. The first may load from memory and the last may store to it,
 * which saves two trips through the tile and changes no operation on the numbers. */
#include "host/kernel/stage.h"

static void run_stage(const stage_work *work) {
    run_butterflies(work, work->stage->span > 1 ? TWIDDLED : work->target ? SCATTERING : LAST);
}

/* Depth first, once the whole would leave the cache. */
static void descend(stage_work *work, const wf_butterflies *stage, int64_t begin, int64_t end) {
    const wf_butterflies *last = work->lines->stages + work->lines->stage_count - 1;
    int64_t block = stage->radix * stage->span;
    if (stage < last && end - begin > wf_max(block, WF_RESIDENT_BYTES / sizeof(complex_vector))) {
        for (; begin < end; begin += block)
            descend(work, stage, begin, begin + block);
        return;
    }
    work->stage = stage;
    work->begin = begin;
    work->end = end;
    run_stage(work);
    if (stage < last)
        descend(work, stage + 1, begin, end);
}

void load_through_first_stage(const wf_plan_1d *lines, const tile_source *source,
                              complex_vector *tiles, wf_traffic *traffic) {
    stage_work work = {lines, lines->stages, tiles, .source = source, .traffic = traffic};
    run_butterflies(&work, GATHERING);
}

void run_stages(const wf_plan_1d *lines, int first, complex_vector *tile, wf_traffic *traffic) {
    stage_work work = {lines, .tile = tile, .traffic = traffic};
    if (first < lines->stage_count)
        descend(&work, lines->stages + first, 0, lines->size);
}

/* Several tiles go block by block of the first stage, so that few rows are open at a time. */
void store_through_stages(const wf_plan_1d *lines, int first, complex_vector *tiles,
                          const tile_target *target, wf_traffic *traffic) {
    int64_t tile_count = wf_divide_up(target->line_count, LANES);
    int64_t block = lines->size;
    if (tile_count > 1 && lines->stage_count > 1) {
        int64_t span = lines->stages->span;
        block = span * wf_max(1, WF_RESIDENT_BYTES / (int64_t)sizeof(complex_vector) / span);
        for (int64_t t = 0; first == 0 && t < tile_count; t++)
            run_stage(&(stage_work){lines, lines->stages, tiles + t * lines->tile_entries, 0,
                                    lines->size, .traffic = traffic});
        first = 1;
    }
    for (int64_t begin = 0; begin < lines->size; begin += block) {
        tile_target own = *target;
        stage_work work = {lines, .tile = tiles, .target = &own, .traffic = traffic};
        for (int64_t t = 0; t < tile_count; t++) {
            descend(&work, lines->stages + first, begin, wf_min(lines->size, begin + block));
            work.tile += lines->tile_entries;
            own.to.offset += lines->to_width * (int64_t)sizeof(vector);
        }
    }
}
