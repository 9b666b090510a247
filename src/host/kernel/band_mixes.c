/* The two ends of a band of real rows: the mixes of host/mixes.h, each along whole rows. */
#include "host/kernel/band.h"

enum { VECTOR_BYTES = sizeof(vector) };

/* The places in the band, and the rows outside it, of one mix. */
typedef struct {
    vector *places[WF_MOST_TERMS];
    char *rows[WF_MOST_TERMS];
    scalar factors[WF_MOST_TERMS * WF_MOST_TERMS];
} row_mix;

WF_INLINE vector *place_in_band(const band *self, int64_t place) {
    return (vector *)row_of(self, place / 2) + place % 2;
}

WF_INLINE row_mix begin_mix(const band *self, int size, const int32_t *places,
                            const scalar *factors) {
    row_mix mix;
    WF_UNROLL
    for (int i = 0; i < size; i++)
        mix.places[i] = place_in_band(self, places[i]);
    WF_UNROLL
    for (int i = 0; i < size * size; i++)
        mix.factors[i] = factors[i];
    return mix;
}

/* Prefetches the rows `later`. */
WF_INLINE void load_mix(const band *self, int size, const int32_t *scalars, const int32_t *later,
                        const int32_t *places, const scalar *factors) {
    const wf_line_array *from = &self->panel->from;
    row_mix mix = begin_mix(self, size, places, factors);
    const char *ahead[WF_MOST_TERMS];
    WF_UNROLL
    for (int j = 0; j < size; j++) {
        mix.rows[j] = wf_row_at(from, scalars[j]);
        ahead[j] = wf_row_at(from, later[j]);
    }
    int64_t bytes = self->row_bytes;
    for (int64_t done = 0, tile = 0; done < bytes; done += VECTOR_BYTES, tile += 2) {
        vector x[WF_MOST_TERMS];
        WF_UNROLL
        for (int j = 0; j < size; j++) {
            x[j] = load(mix.rows[j] + wf_min(done, bytes - VECTOR_BYTES));
            prefetch(ahead[j] + done);
        }
        WF_UNROLL
        for (int64_t i = 0; i < size; i++)
            mix.places[i][tile] = mixed(x, size, mix.factors + i * size);
    }
    account(self->traffic, size * bytes / (int64_t)sizeof(entry));
}

WF_INLINE void load_list(const band *self, int size) {
    const wf_mix_list *list = &self->panel->lines->mixes.before.lists[size / 2];
    for (int64_t i = 0; i < list->count; i++)
        load_mix(self, size, &list->scalars[i * size],
                 &list->scalars[wf_min(i + 1, list->count - 1) * size],
                 &list->places[(2 * i + 1) * size],
                 (const scalar *)list->factors + i * size * size);
}

void mix_into_band(const band *self) {
    const wf_lines *lines = self->panel->lines;
    const wf_mix_end *end = &lines->mixes.before;
    int32_t count = (int32_t)(2 * lines->size);
    for (int32_t place = 0, next = 0; end->moved && place < count; place = next) {
        for (next = place + 1; next < count && end->moved[next] == WF_NO_COLUMN;)
            next++;
        if (end->moved[place] != WF_NO_COLUMN)
            load_mix(self, 1, &end->moved[place], &end->moved[next < count ? next : place], &place,
                     &(scalar){1});
    }
    load_list(self, 1);
    load_list(self, 2);
    load_list(self, 4);
    int64_t tiles = wf_divide_up(self->row_bytes, VECTOR_BYTES);
    for (int64_t i = 0; i < end->zero_count; i++)
        for (int64_t tile = 0; tile < tiles; tile++)
            place_in_band(self, end->zeros[i])[2 * tile] = splat(0);
}

/* Results that are streamed, or dropped, go to the halves of the last spare rows. */
WF_INLINE void store_mix(const band *self, int size, const int32_t *scalars, const int32_t *places,
                         const scalar *factors) {
    const wf_line_target *to = &self->panel->to;
    row_mix mix = begin_mix(self, size, places, factors);
    int64_t bytes = self->row_bytes;
    char *spare = row_of(self, self->panel->lines->size + 1);
    WF_UNROLL
    for (int i = 0; i < size; i++) {
        char *target = scalars[i] == WF_NO_COLUMN ? NULL : to->rows[scalars[i]] + to->offset;
        mix.rows[i] = target && !to->streams ? target : spare + i * (self->pitch / 2);
        if (target && to->streams)
            prefetch_ragged_ends(target, bytes);
    }
    vector scale = splat((scalar)self->panel->scale);
    for (int64_t done = 0, tile = 0; done < bytes; done += VECTOR_BYTES, tile += 2) {
        vector x[WF_MOST_TERMS];
        WF_UNROLL
        for (int j = 0; j < size; j++)
            x[j] = mix.places[j][tile];
        WF_UNROLL
        for (int64_t i = 0; i < size; i++)
            store(mix.rows[i] + wf_min(done, bytes - VECTOR_BYTES),
                  mixed(x, size, mix.factors + i * size) * scale);
    }
    for (int i = 0; i < size && to->streams; i++)
        if (scalars[i] != WF_NO_COLUMN)
            stream_row(to->rows[scalars[i]] + to->offset, spare + i * (self->pitch / 2), bytes);
    account(self->traffic, size * bytes / (int64_t)sizeof(entry));
}

WF_INLINE void store_list(const band *self, int size) {
    const wf_mix_list *list = &self->panel->lines->mixes.after.lists[size / 2];
    for (int64_t i = 0; i < list->count; i++)
        store_mix(self, size, &list->scalars[i * size], &list->places[2 * i * size],
                  (const scalar *)list->factors + i * size * size);
}

void mix_out_of_band(const band *self) {
    const wf_lines *lines = self->panel->lines;
    const int32_t *moved = lines->mixes.after.moved;
    for (int32_t place = 0; moved && place < 2 * lines->size; place++)
        if (moved[place] != WF_NO_COLUMN)
            store_mix(self, 1, &moved[place], &place, &(scalar){1});
    store_list(self, 1);
    store_list(self, 2);
    store_list(self, 4);
}
