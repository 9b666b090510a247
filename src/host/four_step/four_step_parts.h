/* What the files of a four-step pass have in common. */
#ifndef WF_HOST_FOUR_STEP_FOUR_STEP_PARTS_H
#define WF_HOST_FOUR_STEP_FOUR_STEP_PARTS_H

#include "host/four_step/four_step_kernel.h"
#include "host/four_step/four_step_pass.h"

/* Those of wf_make_chirp, for both directions. */
typedef struct {
    void *chirp, *spectrum;
} wf_chirp_tables;

struct wf_four_step_pass {
    wf_pass_request request;
    int threads; /* that work on each line together */
    int64_t scalar_bytes;
    int64_t points, size; /* of the complex transform, and of the levels: more under Bluestein */
    /* If not, the line's elements, or pairs of its reals, are the transform's entries. */
    bool is_mapped;
    /* An odd number of reals takes twice its bytes as entries. If long, the levels work in place
     * and leave the transposition to the map. */
    bool levels_are_in_place;
    const wf_four_step_maps *maps;
    const wf_chirp_tables *bluestein; /* or NULL */
    wf_table_reference *references[2];
    wf_view natural, transposed, result; /* of the matrix */
    wf_host_pass levels[2];
    /* Lines that lie side by side are copied in and out in bundles, which use whole cache lines. */
    int bundle_axis;
    int64_t bundle_lines;
    /* The scratch begins with a slot for each line of a bundle, which also holds its entries unless
     * it is mapped. A mapped line that can be read and stored where it lies has no slot. */
    int64_t slot_bytes, line_bytes, level_bytes;
    int64_t entries_offset, transposed_offset, pieces_offset, levels_offset;
};

static inline bool wf_is_padded(const wf_four_step_pass *pass) {
    return pass->size > pass->points;
}

/* Whether the levels can read a contiguous line where it lies. */
static inline bool wf_suits_levels(const wf_four_step_pass *pass) {
    return !pass->is_mapped && !wf_is_padded(pass);
}

/* Whether they also leave it finished. */
static inline bool wf_ends_with_levels(const wf_four_step_pass *pass) {
    return wf_suits_levels(pass) && pass->request.pass.kind != WF_REAL_TO_COMPLEX;
}

/* ---- four_step_tables.c ---- */

wefft_status wf_acquire_maps(wf_four_step_pass *pass);

/* For a padded pass that has its levels and the layout of its scratch. */
wefft_status wf_acquire_chirp(wf_four_step_pass *pass);

/* ---- four_step_transform.c ---- */

typedef void wf_range_work(const void *context, wf_work_range range, int thread);

/* Cuts `count` into ranges of at least `least`, and has the pass's threads take them. */
void wf_spread(const wf_four_step_pass *pass, wf_range_work *step, const void *context,
               int64_t count, int64_t least);

/* The least range of entries. */
enum { WF_SPREAD_ENTRIES = 4 * WF_SEQUENCE_BLOCK };

/* One line's way through the Fourier transform. */
typedef struct {
    const wf_four_step_pass *pass;
    char *transposed, *level_scratch;
    const char *from; /* `entries`, unless the pass suits the levels */
    char *entries;
    /* If there are any, these parts of the result's matrix get the result, and not `entries`. */
    int64_t piece_count;
    const wf_view *piece_views;
    void *const *piece_addresses;
} wf_line_job;

/* The complex transform of the levels' own size and direction. */
void wf_run_levels(const wf_line_job *job);

/* The real or complex transform between the maps. */
void wf_transform_line(wf_line_job job);

#endif
