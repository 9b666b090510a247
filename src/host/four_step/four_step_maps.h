/* The pre- and post-processing of a long line. Every kind is a real or a complex Fourier transform
 * between two maps, which hold the cosine and sine kinds, zero fill and truncation. Unlike those of
 * platform/line_maps.h, they have no row for each point: a map is a few strided copies, and a
 * twiddle factor for each entry of the transform. */
#ifndef WF_HOST_FOUR_STEP_FOUR_STEP_MAPS_H
#define WF_HOST_FOUR_STEP_FOUR_STEP_MAPS_H

#include "core/root_sequence.h"
#include "planner/pass.h"

enum { WF_MOST_STRIDED_COPIES = 6 };

/* Pairs `count` scalars of the transform's entries with as many of the line. */
typedef struct {
    int64_t count;
    int64_t position, position_step; /* among the entries' scalars; the step is 1 or 2 */
    int64_t element, element_step;   /* in the line */
    int part;                        /* of a complex element */
    double factor;                   /* 0: the line's scalars are set to zero */
} wf_strided_copy;

/* Before the transform, entries begin as zero, get the copies, and are multiplied by the twiddles.
 * After it, they are multiplied by the twiddles, and give the copies. */
typedef struct {
    int64_t entries;
    int copy_count;
    wf_strided_copy copies[WF_MOST_STRIDED_COPIES];
    wf_root_sequence twiddles; /* may be zeroed */
} wf_four_step_map;

typedef struct {
    wefft_direction direction; /* of the Fourier transform */
    /* A real transform of even length is a complex one of pairs, and a step with these twiddles, as
     * in wf_make_real_twiddles. Its half spectrum has one entry more than there are pairs. */
    bool pairs_reals;
    wf_root_sequence real_twiddles;
    wf_four_step_map before, after;
} wf_four_step_maps;

/* Adds what it allocates to *bytes. Whatever the status, the maps are passed to
 * wf_four_step_maps_free. */
wefft_status wf_four_step_maps_make(const wf_pass *pass, wefft_direction direction,
                                    wf_four_step_maps *maps, int64_t *bytes);
void wf_four_step_maps_free(wf_four_step_maps *maps);

#endif
