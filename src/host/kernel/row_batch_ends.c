/* The two ends of a row batch of real rows: the submatrices of host/plan_1d/submatrices.h, each
 * along whole rows. */
#include "host/kernel/row_batch.h"

enum { VECTOR_BYTES = sizeof(vector) };

/* The places in the row batch, and the rows outside it, of one submatrix. */
typedef struct {
    vector *places[WF_MOST_TERMS];
    char *rows[WF_MOST_TERMS];
    scalar factors[WF_MOST_TERMS * WF_MOST_TERMS];
} row_submatrix;

WF_INLINE vector *place_in_row_batch(const row_batch *self, int64_t place) {
    return (vector *)row_of(self, place / 2) + place % 2;
}

WF_INLINE row_submatrix begin_submatrix(const row_batch *self, int size, const int32_t *places,
                                        const scalar *factors) {
    row_submatrix submatrix;
    WF_UNROLL
    for (int i = 0; i < size; i++)
        submatrix.places[i] = place_in_row_batch(self, places[i]);
    WF_UNROLL
    for (int i = 0; i < size * size; i++)
        submatrix.factors[i] = factors[i];
    return submatrix;
}

/* Prefetches the rows `later`. */
WF_INLINE void load_submatrix(const row_batch *self, int size, const int32_t *scalars,
                              const int32_t *later, const int32_t *places, const scalar *factors) {
    const wf_line_array *from = &self->panel->from;
    row_submatrix submatrix = begin_submatrix(self, size, places, factors);
    const char *ahead[WF_MOST_TERMS];
    WF_UNROLL
    for (int j = 0; j < size; j++) {
        submatrix.rows[j] = wf_row_at(from, scalars[j]);
        ahead[j] = wf_row_at(from, later[j]);
    }
    int64_t bytes = self->row_bytes;
    for (int64_t done = 0, tile = 0; done < bytes; done += VECTOR_BYTES, tile += 2) {
        vector x[WF_MOST_TERMS];
        WF_UNROLL
        for (int j = 0; j < size; j++) {
            x[j] = load(submatrix.rows[j] + wf_min(done, bytes - VECTOR_BYTES));
            prefetch(ahead[j] + done);
        }
        WF_UNROLL
        for (int64_t i = 0; i < size; i++)
            submatrix.places[i][tile] = dot_product(x, size, submatrix.factors + i * size);
    }
    account(self->traffic, size * bytes / (int64_t)sizeof(complex_vector));
}

WF_INLINE void load_list(const row_batch *self, int size) {
    const wf_submatrix_list *list = &self->panel->lines->submatrices.before.lists[size / 2];
    for (int64_t i = 0; i < list->count; i++)
        load_submatrix(self, size, &list->scalars[i * size],
                       &list->scalars[wf_min(i + 1, list->count - 1) * size],
                       &list->places[(2 * i + 1) * size],
                       (const scalar *)list->factors + i * size * size);
}

void submatrix_into_row_batch(const row_batch *self) {
    const wf_plan_1d *lines = self->panel->lines;
    const wf_submatrix_end *end = &lines->submatrices.before;
    int32_t count = (int32_t)(2 * lines->size);
    for (int32_t place = 0, next = 0; end->moved && place < count; place = next) {
        for (next = place + 1; next < count && end->moved[next] == WF_NO_COLUMN;)
            next++;
        if (end->moved[place] != WF_NO_COLUMN)
            load_submatrix(self, 1, &end->moved[place], &end->moved[next < count ? next : place],
                           &place, &(scalar){1});
    }
    load_list(self, 1);
    load_list(self, 2);
    load_list(self, 4);
    int64_t tiles = wf_divide_up(self->row_bytes, VECTOR_BYTES);
    for (int64_t i = 0; i < end->zero_count; i++)
        for (int64_t tile = 0; tile < tiles; tile++)
            place_in_row_batch(self, end->zeros[i])[2 * tile] = splat(0);
}

/* Results that are stored non-temporally, or dropped, go to the halves of the last spare rows. */
WF_INLINE void store_submatrix(const row_batch *self, int size, const int32_t *scalars,
                               const int32_t *places, const scalar *factors) {
    const wf_line_target *to = &self->panel->to;
    row_submatrix submatrix = begin_submatrix(self, size, places, factors);
    int64_t bytes = self->row_bytes;
    char *spare = row_of(self, self->panel->lines->size + 1);
    WF_UNROLL
    for (int i = 0; i < size; i++) {
        char *target = scalars[i] == WF_NO_COLUMN ? NULL : to->rows[scalars[i]] + to->offset;
        submatrix.rows[i] = target && !to->is_nontemporal ? target : spare + i * (self->pitch / 2);
        if (target && to->is_nontemporal)
            prefetch_ragged_ends(target, bytes);
    }
    vector scale = splat((scalar)self->panel->scale);
    for (int64_t done = 0, tile = 0; done < bytes; done += VECTOR_BYTES, tile += 2) {
        vector x[WF_MOST_TERMS];
        WF_UNROLL
        for (int j = 0; j < size; j++)
            x[j] = submatrix.places[j][tile];
        WF_UNROLL
        for (int64_t i = 0; i < size; i++)
            store(submatrix.rows[i] + wf_min(done, bytes - VECTOR_BYTES),
                  dot_product(x, size, submatrix.factors + i * size) * scale);
    }
    for (int i = 0; i < size && to->is_nontemporal; i++)
        if (scalars[i] != WF_NO_COLUMN)
            store_row_nontemporal(to->rows[scalars[i]] + to->offset, spare + i * (self->pitch / 2),
                                  bytes);
    account(self->traffic, size * bytes / (int64_t)sizeof(complex_vector));
}

WF_INLINE void store_list(const row_batch *self, int size) {
    const wf_submatrix_list *list = &self->panel->lines->submatrices.after.lists[size / 2];
    for (int64_t i = 0; i < list->count; i++)
        store_submatrix(self, size, &list->scalars[i * size], &list->places[2 * i * size],
                        (const scalar *)list->factors + i * size * size);
}

void submatrix_out_of_row_batch(const row_batch *self) {
    const wf_plan_1d *lines = self->panel->lines;
    const int32_t *moved = lines->submatrices.after.moved;
    for (int32_t place = 0; moved && place < 2 * lines->size; place++)
        if (moved[place] != WF_NO_COLUMN)
            store_submatrix(self, 1, &moved[place], &place, &(scalar){1});
    store_list(self, 1);
    store_list(self, 2);
    store_list(self, 4);
}
