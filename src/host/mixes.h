/* Line maps in the form that suits a tile. A map that only moves scalars is done by the load or the
 * store; any other is mixes, small dense matrices that each work on a few of the tile's vectors. */
#ifndef WF_HOST_MIXES_H
#define WF_HOST_MIXES_H

#include "platform/line_maps.h"

/* Mixes of class c take and give 1 << c vectors. */
enum { WF_MIX_CLASSES = 3 };

typedef struct {
    int64_t count;
    int32_t *places;  /* for each mix: the vectors that it takes, and then those that it gives */
    void *factors;    /* for each: its matrix, row by row, in the tile's precision */
    int32_t *scalars; /* for each: those of the line that it takes, or gives */
} wf_mix_list;

/* One of the two maps. Places count from the start of a part's vectors, and WF_NO_COLUMN stands for
 * no scalar. */
typedef struct {
    /* If the map only moves scalars: the one in each place. Otherwise NULL, and all are mixed. */
    int32_t *moved;
    wf_mix_list lists[WF_MIX_CLASSES];
    int64_t zero_count;
    int32_t *zeros; /* what has no terms: places before the transform, and scalars after it */
} wf_mix_end;

typedef struct {
    wf_mix_end before, after;
    int64_t bytes; /* allocated */
} wf_mixes;

/* Where the scalars of a line lie in a tile. */
typedef struct {
    bool single;
    const int32_t *slot;  /* the entry that holds each result of the complex transform */
    int64_t part_entries; /* the last of them is spare */
    int64_t input_count;
    int32_t *input, *output; /* get the tile's vector for each scalar, of all parts */
} wf_tile_places;

/* Whatever the status, the mixes are passed to wf_mixes_free. */
wefft_status wf_mixes_make(const wf_line_maps *maps, const wf_tile_places *tile, wf_mixes *mixes);

/* Valid on zeroed mixes. */
void wf_mixes_free(wf_mixes *mixes);

#endif
