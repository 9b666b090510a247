/* Lists where each row of stacked pieces begins. */
#include "cuda/row_tables.h"

#include "core/sizes.h"
#include "cuda/builtin/sweep_variant.h"

#include <stdlib.h>

/* The planner knows no GPU, so the lines must fit the least. */
bool wf_row_tables_serve(const wf_pass *passes, int count, bool is_single, bool are_stacked) {
    return are_stacked && count == 1 &&
           wf_sweep_kernel_serves(passes, is_single, WF_LEAST_SHARED_BYTES);
}

/* The first piece that lies in another buffer than piece 0; without any, 0. */
static int64_t second_base(const wf_piece *pieces, int64_t count) {
    for (int64_t i = 1; i < count; i++)
        if (pieces[i].buffer != pieces->buffer)
            return i;
    return 0;
}

bool wf_row_table_reaches(const wf_piece *pieces, int64_t count) {
    wf_buffer second = pieces[second_base(pieces, count)].buffer;
    for (const wf_piece *piece = pieces; piece < pieces + count; piece++)
        if (piece->route != WF_ROUTE_OWN ||
            (piece->buffer != pieces->buffer && piece->buffer != second))
            return false;
    return true;
}

wefft_status wf_row_table_make(wf_row_table *table, wf_device *device, const wf_piece *pieces,
                               int64_t count, const wf_region *whole, int axis, wefft_type type) {
    long long *offsets = calloc((size_t)whole->count[axis], sizeof *offsets);
    if (!offsets)
        return wf_out_of_memory("the rows of a sweep");
    table->second_base = second_base(pieces, count);
    for (const wf_piece *piece = pieces; piece < pieces + count; piece++) {
        const wf_view *view = &piece->view;
        bool is_second = piece->buffer != pieces->buffer;
        int64_t first = piece->offset - pieces[is_second ? table->second_base : 0].offset;
        for (int64_t i = 0; i < view->region.count[axis]; i++)
            offsets[view->region.start[axis] - whole->start[axis] + i] =
                first + i * view->stride[axis] * wf_element_bytes(type) + is_second;
    }
    wefft_status status = wf_device_add_table(
        device, offsets, whole->count[axis] * (int64_t)sizeof *offsets, &table->offsets);
    free(offsets);
    return status;
}

wf_sweep_rows wf_row_table_bind(const wf_row_table *table, void *const *addresses) {
    uintptr_t gap = (uintptr_t)addresses[table->second_base] - (uintptr_t)addresses[0];
    return (wf_sweep_rows){table->offsets.address, (long long)gap};
}
