/* Making submatrices. The rows of a map that have the same columns are one submatrix. Before the
 * transform, its columns are loaded into the places of its rows; after it, its rows take the places
 * of its columns. */
#include "host/plan_1d/submatrices.h"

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
    int64_t *bytes;     /* allocated so far */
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

static bool is_before(const builder *self, const wf_line_map *map) {
    return map == &self->maps->before;
}

static bool only_moves(const wf_line_map *map, const row_group *groups, int64_t columns) {
    for (const row_group *group = groups; group < groups + columns; group++) {
        int64_t row = group->rows[0];
        if (group->row_count > 0 && (group->row_count > 1 || count_columns(map, row) > 1 ||
                                     map->factor[row * map->terms] != 1))
            return false;
    }
    return true;
}

static int submatrix_size(const wf_line_map *map, const row_group *group) {
    int columns = count_columns(map, group->rows[0]);
    int largest = columns > group->row_count ? columns : group->row_count;
    return largest > 2 ? 4 : largest;
}

/* The submatrix takes the first of `places` for each column, and gives the first for each row. A
 * matrix that is smaller than its class is filled up with zeros. */
static void add_submatrix(const builder *self, const wf_line_map *map, const row_group *group,
                          const int32_t *places, wf_submatrix_list lists[WF_SUBMATRIX_CLASSES]) {
    const int32_t *column = &map->column[(int64_t)group->rows[0] * map->terms];
    int columns = count_columns(map, group->rows[0]);
    int size = submatrix_size(map, group);
    wf_submatrix_list *list = &lists[size / 2];
    int32_t *own = &list->places[list->count * 2 * size];
    for (int i = 0; i < size; i++) {
        own[i] = places[i < columns ? i : 0];
        own[size + i] = i < group->row_count ? places[i] : self->dump;
        int32_t given = i < group->row_count ? group->rows[i] : WF_NO_COLUMN;
        list->scalars[list->count * size + i] =
            is_before(self, map) ? column[i < columns ? i : 0] : given;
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
                        wf_submatrix_end *end) {
    const int32_t *columns = &map->column[(int64_t)group->rows[0] * map->terms];
    int column_count = count_columns(map, group->rows[0]);
    int32_t places[WF_MOST_TERMS] = {0};
    if (is_before(self, map)) {
        memcpy(places, group->rows, sizeof places);
        for (int i = 0; i < column_count; i++)
            set_place(self, self->tile->input, columns[i], places[i]);
    } else {
        for (int i = 0; i < column_count; i++)
            places[i] = 2 * self->tile->slot[columns[i] / 2] + columns[i] % 2;
        for (int i = 0; i < group->row_count; i++)
            set_place(self, self->tile->output, group->rows[i], places[i]);
    }
    if (end->moved)
        end->moved[places[0]] = is_before(self, map) ? columns[0] : group->rows[0];
    else
        add_submatrix(self, map, group, places, end->lists);
}

/* Zeroed, and with one item to spare. */
static void *allocate(const builder *self, int64_t count, size_t item_bytes) {
    *self->bytes += (count + 1) * (int64_t)item_bytes;
    return calloc((size_t)count + 1, item_bytes);
}

static bool allocate_lists(const builder *self, const wf_line_map *map, const row_group *groups,
                           int64_t columns, wf_submatrix_list lists[WF_SUBMATRIX_CLASSES]) {
    int64_t counts[WF_SUBMATRIX_CLASSES] = {0};
    for (const row_group *group = groups; group < groups + columns; group++)
        if (group->row_count > 0)
            counts[submatrix_size(map, group) / 2]++;
    size_t scalar_bytes = self->tile->single ? sizeof(float) : sizeof(double);
    bool has_memory = true;
    for (size_t size = 1; size <= WF_MOST_TERMS; size *= 2) {
        wf_submatrix_list *list = &lists[size / 2];
        list->places = allocate(self, counts[size / 2], 2 * size * sizeof *list->places);
        list->factors = allocate(self, counts[size / 2], size * size * scalar_bytes);
        list->scalars = allocate(self, counts[size / 2], size * sizeof *list->scalars);
        has_memory &= list->places && list->factors && list->scalars;
    }
    return has_memory;
}

static bool allocate_moves(const builder *self, wf_submatrix_end *end) {
    int64_t places = 2 * self->tile->part_entries;
    end->moved = allocate(self, places, sizeof *end->moved);
    for (int64_t i = 0; end->moved && i < places; i++)
        end->moved[i] = WF_NO_COLUMN;
    return end->moved != NULL;
}

/* A group is known by its first column. */
static bool convert(const builder *self, const wf_line_map *map, int64_t columns,
                    wf_submatrix_end *end) {
    end->zeros = allocate(self, map->rows, sizeof *end->zeros);
    row_group *groups = end->zeros ? calloc((size_t)columns, sizeof *groups) : NULL;
    if (!groups)
        return false;
    for (int64_t row = 0; row < map->rows; row++) {
        int32_t first = map->column[row * map->terms];
        if (first == WF_NO_COLUMN)
            end->zeros[end->zero_count++] = (int32_t)row;
        else
            groups[first].rows[groups[first].row_count++] = (int32_t)row;
    }
    bool has_memory = only_moves(map, groups, columns)
                          ? allocate_moves(self, end)
                          : allocate_lists(self, map, groups, columns, end->lists);
    for (const row_group *group = groups; has_memory && group < groups + columns; group++)
        if (group->row_count > 0)
            place_group(self, map, group, end);
    free(groups);
    return has_memory;
}

wefft_status wf_submatrices_make(const wf_line_maps *maps, const wf_tile_places *tile,
                                 wf_submatrices *submatrices) {
    int32_t spare = (int32_t)(2 * (tile->part_entries - 1));
    builder self = {maps, tile, spare, spare + 1, &submatrices->bytes};
    *submatrices = (wf_submatrices){0};
    int64_t inputs = tile->input_count / maps->parts;
    for (int64_t scalar = 0; scalar < inputs; scalar++)
        set_place(&self, tile->input, scalar, self.dump);
    for (int64_t scalar = 0; scalar < maps->after.rows; scalar++)
        set_place(&self, tile->output, scalar, self.zero);
    if (!convert(&self, &maps->before, inputs, &submatrices->before) ||
        !convert(&self, &maps->after, maps->before.rows, &submatrices->after))
        return wf_out_of_memory("the tables of a transform");
    submatrices->before.zeros[submatrices->before.zero_count++] = self.zero;
    return WEFFT_OK;
}

static void free_end(wf_submatrix_end *end) {
    for (int i = 0; i < WF_SUBMATRIX_CLASSES; i++) {
        free(end->lists[i].places);
        free(end->lists[i].factors);
        free(end->lists[i].scalars);
    }
    free(end->moved);
    free(end->zeros);
}

void wf_submatrices_free(wf_submatrices *submatrices) {
    free_end(&submatrices->before);
    free_end(&submatrices->after);
    *submatrices = (wf_submatrices){0};
}
