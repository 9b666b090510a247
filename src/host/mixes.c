/* Making mixes. The rows of a map that have the same columns are one mix. Before the transform, its
 * columns are loaded into the places of its rows; after it, its rows take the places of its
 * columns. */
#include "host/mixes.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int row_count;
    int32_t rows[WF_MOST_TERMS];
} row_group;

typedef struct {
    const wf_line_maps *maps;
    const wf_tile_places *tile;
    int32_t dump, zero; /* the two vectors of the spare entry */
} builder;

static int count_columns(const wf_line_map *map, int64_t row) {
    int count = 0;
    while (count < map->terms && map->column[row * map->terms + count] != WF_NO_COLUMN)
        count++;
    return count;
}

static void set_place(const builder *self, int32_t *table, int64_t scalar, int32_t place) {
    for (int part = 0; part < self->maps->parts; part++)
        table[scalar * self->maps->parts + part] =
            (int32_t)(place + 2 * self->tile->part_entries * part);
}

/* The mix takes the first of `places` for each column, and gives the first for each row. A matrix
 * that is smaller than its class is filled up with zeros. */
static void add_mix(const builder *self, const wf_line_map *map, const row_group *group,
                    const int32_t *places, wf_mix_list lists[WF_MIX_CLASSES]) {
    int columns = count_columns(map, group->rows[0]);
    int largest = columns > group->row_count ? columns : group->row_count;
    if (largest == 1 && map->factor[(int64_t)group->rows[0] * map->terms] == 1)
        return;
    int size = largest > 2 ? 4 : largest;
    wf_mix_list *list = &lists[size / 2];
    int32_t *own = &list->places[list->count * 2 * size];
    for (int i = 0; i < size; i++) {
        own[i] = places[i < columns ? i : 0];
        own[size + i] = i < group->row_count ? places[i] : self->dump;
        for (int j = 0; j < size; j++) {
            bool is_real = i < group->row_count && j < columns;
            double factor = is_real ? map->factor[(int64_t)group->rows[i] * map->terms + j] : 0;
            int64_t index = (list->count * size + i) * size + j;
            if (self->tile->single)
                ((float *)list->factors)[index] = (float)factor;
            else
                ((double *)list->factors)[index] = factor;
        }
    }
    list->count++;
}

static void place_group(const builder *self, const wf_line_map *map, const row_group *group,
                        wf_mix_list lists[WF_MIX_CLASSES]) {
    const int32_t *columns = &map->column[(int64_t)group->rows[0] * map->terms];
    int column_count = count_columns(map, group->rows[0]);
    int32_t places[WF_MOST_TERMS] = {0};
    if (map == &self->maps->before) {
        memcpy(places, group->rows, sizeof places);
        for (int i = 0; i < column_count; i++)
            set_place(self, self->tile->input, columns[i], places[i]);
    } else {
        for (int i = 0; i < column_count; i++)
            places[i] = 2 * self->tile->slot[columns[i] / 2] + columns[i] % 2;
        for (int i = 0; i < group->row_count; i++)
            set_place(self, self->tile->output, group->rows[i], places[i]);
    }
    add_mix(self, map, group, places, lists);
}

/* A group is known by its first column. */
static wefft_status convert(const builder *self, const wf_line_map *map, int64_t columns,
                            wf_mix_list lists[WF_MIX_CLASSES]) {
    bool has_memory = true;
    for (int size = 1; size <= WF_MOST_TERMS; size *= 2) {
        lists[size / 2].places = calloc((size_t)map->rows * 2, (size_t)size * sizeof(int32_t));
        lists[size / 2].factors =
            calloc((size_t)map->rows * (size_t)size, (size_t)size * sizeof(double));
        has_memory &= lists[size / 2].places && lists[size / 2].factors;
    }
    row_group *groups = has_memory ? calloc((size_t)columns, sizeof *groups) : NULL;
    if (!groups)
        return wf_out_of_memory("the tables of a transform");
    for (int64_t row = 0; row < map->rows; row++) {
        int32_t first = map->column[row * map->terms];
        if (first != WF_NO_COLUMN)
            groups[first].rows[groups[first].row_count++] = (int32_t)row;
    }
    for (const row_group *group = groups; group < groups + columns; group++)
        if (group->row_count > 0)
            place_group(self, map, group, lists);
    free(groups);
    return WEFFT_OK;
}

wefft_status wf_mixes_make(const wf_line_maps *maps, const wf_tile_places *tile, wf_mixes *mixes) {
    int32_t spare = (int32_t)(2 * (tile->part_entries - 1));
    builder self = {maps, tile, spare, spare + 1};
    const wf_line_map *before = &maps->before;
    *mixes = (wf_mixes){.zeros = calloc((size_t)before->rows + 1, sizeof *mixes->zeros)};
    if (!mixes->zeros)
        return wf_out_of_memory("the tables of a transform");
    mixes->zeros[mixes->zero_count++] = self.zero;
    for (int64_t row = 0; row < before->rows; row++)
        if (count_columns(before, row) == 0)
            mixes->zeros[mixes->zero_count++] = (int32_t)row;
    int64_t inputs = tile->input_count / maps->parts;
    for (int64_t scalar = 0; scalar < inputs; scalar++)
        set_place(&self, tile->input, scalar, self.dump);
    for (int64_t scalar = 0; scalar < maps->after.rows; scalar++)
        set_place(&self, tile->output, scalar, self.zero);
    WF_TRY(convert(&self, before, inputs, mixes->before));
    return convert(&self, &maps->after, before->rows, mixes->after);
}

void wf_mixes_free(wf_mixes *mixes) {
    for (int i = 0; i < WF_MIX_CLASSES; i++) {
        free(mixes->before[i].places);
        free(mixes->before[i].factors);
        free(mixes->after[i].places);
        free(mixes->after[i].factors);
    }
    free(mixes->zeros);
    *mixes = (wf_mixes){0};
}
