/* Two-phase I/O. The file is cut into extents: regions of a few MiB that are contiguous in it. Each
 * rank has a run of extents, and takes one at a time, while the ranks pass each other the parts
 * that lie in their boxes. So file systems see only long transfers, whatever the boxes. */
#include "files/transfer.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/error.h"
#include "core/sizes.h"

#include <math.h>
#include <stdlib.h>

enum { EXTENT_ELEMENTS = 1 << 18 };

typedef struct {
    const wf_distributed_array *values;
    const wf_npy_header *header;
    wf_file *file;
    wf_axis_order order;
    wf_view whole; /* in the file */
    /* An extent is whole on the axes after this place in the order, has `step` indices or fewer on
     * the axis there, and one on those before. */
    int place;
    int64_t step, extents;
    int64_t element_bytes;
    char *extent, *sent, *received;
    char *raw; /* an extent in the file's own type */
} transfer;

static void cut_into_extents(transfer *self) {
    const wf_distributed_array *values = self->values;
    wf_region all = wf_region_whole(values->shape);
    all.count[WF_BATCH_AXIS] = values->fields;
    wf_axis_order c_order = wf_c_order();
    for (int place = 0; place < WF_AXES; place++)
        self->order.axis[place] =
            c_order.axis[self->header->fortran_order ? WF_AXES - 1 - place : place];
    self->whole = wf_view_dense(&all, &self->order);
    if (wf_region_volume(&all) == 0)
        return;
    int64_t inner = 1;
    for (self->place = WF_AXES - 1; self->place > 0; self->place--) {
        int64_t count = all.count[self->order.axis[self->place]];
        if (inner * count > EXTENT_ELEMENTS)
            break;
        inner *= count;
    }
    int64_t count = all.count[self->order.axis[self->place]];
    self->step = EXTENT_ELEMENTS / inner;
    self->extents = wf_region_volume(&all) / inner / count * wf_divide_up(count, self->step);
}

/* It is empty once the rank's run is over. */
static wf_region extent_of(const transfer *self, int rank, int64_t turn) {
    int ranks = self->values->team->size;
    int64_t number = wf_even_start(self->extents, ranks, rank) + turn;
    if (number >= wf_even_start(self->extents, ranks, rank + 1))
        return (wf_region){0};
    wf_region region = self->whole.region;
    for (int place = self->place; place >= 0; place--) {
        int axis = self->order.axis[place];
        int64_t step = place == self->place ? self->step : 1;
        int64_t parts = wf_divide_up(region.count[axis], step);
        region.start[axis] = number % parts * step;
        region.count[axis] = wf_min(step, region.count[axis] - region.start[axis]);
        number /= parts;
    }
    return region;
}

/* What a rank's box has of an extent, packed in the file's order. */
static wf_view part_of(const transfer *self, int rank, const wf_region *extent) {
    wf_region box = wf_layout_region(self->values->layout, self->values->shape, rank);
    box.count[WF_BATCH_AXIS] = self->values->fields;
    wf_region part = wf_region_intersect(&box, extent);
    return wf_view_dense(&part, &self->order);
}

static void copy_part(const transfer *self, const wf_array *from, const wf_array *to,
                      const wf_view *part) {
    if (wf_region_volume(&part->region) > 0)
        wf_copy_region(from, to, &part->region, self->element_bytes, NULL);
}

/* Between this rank's box and the extent of the rank `distance` after it, and likewise between its
 * own extent and the box of the rank so far before it. */
static wefft_status pass_parts(const transfer *self, int64_t turn, const wf_array *extent,
                               int distance) {
    const wf_team *team = self->values->team;
    bool saves = self->file->is_writing;
    int after = (int)(((int64_t)team->rank + distance) % team->size);
    int before = team->rank - distance + (team->rank < distance ? team->size : 0);
    wf_region theirs = extent_of(self, after, turn);
    wf_view of_box = part_of(self, team->rank, &theirs);
    wf_view of_extent = part_of(self, before, &extent->view->region);
    const wf_array *from = saves ? &self->values->array : extent;
    const wf_array *to = saves ? extent : &self->values->array;
    const wf_view *sent = saves ? &of_box : &of_extent, *received = saves ? &of_extent : &of_box;
    if (distance == 0) {
        copy_part(self, from, to, sent);
        return WEFFT_OK;
    }
    int sent_bytes = (int)(wf_region_volume(&sent->region) * self->element_bytes);
    int received_bytes = (int)(wf_region_volume(&received->region) * self->element_bytes);
    int taker = saves ? after : before, giver = saves ? before : after;
    int tag = team->first_tag + WF_TAG_DATA;
    copy_part(self, from, &(wf_array){self->sent, sent}, sent);
    WF_TRY(wf_mpi_status(
        MPI_Sendrecv(self->sent, sent_bytes, MPI_BYTE, sent_bytes ? taker : MPI_PROC_NULL, tag,
                     self->received, received_bytes, MPI_BYTE,
                     received_bytes ? giver : MPI_PROC_NULL, tag, team->comm, MPI_STATUS_IGNORE),
        "MPI_Sendrecv"));
    copy_part(self, &(wf_array){self->received, received}, to, received);
    return WEFFT_OK;
}

/* Between the file and `memory`, in the file's own type. */
static wefft_status transfer_raw(const transfer *self, const wf_region *extent, char *memory) {
    int64_t count = wf_region_volume(extent), bytes = self->header->element.bytes;
    if (count == 0)
        return WEFFT_OK;
    int64_t offset = self->header->data_offset + wf_view_offset(&self->whole, extent) * bytes;
    return wf_file_transfer(self->file, offset, memory, count * bytes);
}

static wefft_status transfer_extent(const transfer *self, const wf_region *extent) {
    wf_npy_element element = self->header->element;
    wefft_type type = self->values->type;
    if (wf_npy_is_type(element, type) && !element.swapped)
        return transfer_raw(self, extent, self->extent);
    WF_TRY(transfer_raw(self, extent, self->raw));
    wf_npy_convert(element, self->raw, type, self->extent, (size_t)wf_region_volume(extent));
    return WEFFT_OK;
}

static int64_t count_turns(const transfer *self) {
    return wf_divide_up(self->extents, self->values->team->size);
}

/* A rank whose file has failed goes on passing parts, since the others wait for them. */
static wefft_status take_turns(const transfer *self) {
    const wf_team *team = self->values->team;
    wefft_status status = WEFFT_OK;
    for (int64_t turn = 0; turn < count_turns(self); turn++) {
        wf_region region = extent_of(self, team->rank, turn);
        wf_view view = wf_view_dense(&region, &self->order);
        if (status == WEFFT_OK && !self->file->is_writing)
            status = transfer_extent(self, &region);
        for (int distance = 0; distance < team->size; distance++)
            WF_TRY(pass_parts(self, turn, &(wf_array){self->extent, &view}, distance));
        if (status == WEFFT_OK && self->file->is_writing)
            status = transfer_extent(self, &region);
    }
    return status;
}

static wefft_status scan_extents(const transfer *self, long double *largest) {
    for (int64_t turn = 0; turn < count_turns(self); turn++) {
        wf_region extent = extent_of(self, self->values->team->rank, turn);
        WF_TRY(transfer_raw(self, &extent, self->raw));
        *largest = fmaxl(*largest, wf_npy_largest(self->header->element, self->raw,
                                                  (size_t)wf_region_volume(&extent)));
    }
    return WEFFT_OK;
}

static wefft_status prepare(transfer *self, const char *path) {
    self->element_bytes = wf_element_bytes(self->values->type);
    cut_into_extents(self);
    int64_t most = wf_min(EXTENT_ELEMENTS, wf_region_volume(&self->whole.region));
    int64_t bytes = most * self->element_bytes;
    self->extent = malloc((size_t)(3 * bytes + most * self->header->element.bytes + 1));
    if (!self->extent)
        return wf_out_of_memory("a file's buffers");
    self->sent = self->extent + bytes;
    self->received = self->sent + bytes;
    self->raw = self->received + bytes;
    if (self->file->is_open || self->values->team->rank >= self->extents)
        return WEFFT_OK;
    WF_TRY(wf_file_open(self->file, path));
    if (self->file->is_writing)
        return wf_file_check_limit(self->file, self->header->file_bytes);
    if (self->file->bytes != self->header->file_bytes)
        return wf_file_fail(self->file, WEFFT_INVALID, "it is not the file that rank 0 sees");
    return WEFFT_OK;
}

wefft_status wf_transfer_values(const wf_distributed_array *values, const wf_npy_header *header,
                                wf_file *file, const char *path) {
    transfer self = {values, header, .file = file};
    wefft_status status = wf_agree(values->team->comm, prepare(&self, path));
    if (status == WEFFT_OK)
        status = take_turns(&self);
    free(self.extent);
    return status;
}

wefft_status wf_find_largest(const wf_distributed_array *values, const wf_npy_header *header,
                             wf_file *file, long double *largest) {
    transfer self = {values, header, .file = file};
    *largest = 0;
    wefft_status status = prepare(&self, file->name);
    if (status == WEFFT_OK)
        status = scan_extents(&self, largest);
    free(self.extent);
    WF_TRY(wf_agree(values->team->comm, status));
    return wf_allreduce(values->team->comm, largest, 1, MPI_LONG_DOUBLE, MPI_MAX);
}
