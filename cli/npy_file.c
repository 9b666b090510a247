/* Reads and writes .npy files in parallel.
 *
 * Each rank takes one stretch of the file, whatever the shape and order, and the plan does all the
 * rearranging. File systems see only long transfers, and MPI's int counts never near their limit.
 */
#include "npy_file.h"

#include "failure.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CHUNK_ELEMENTS = 1 << 19 };

/* A range of a file's elements. */
typedef struct {
    int64_t first, count;
} stretch;

static wefft_status read_header(npy_file *file) {
    char bytes[NPY_HEADER_LIMIT], complaint[NPY_COMPLAINT_SIZE];
    int length = file->shared.bytes < NPY_HEADER_LIMIT ? (int)file->shared.bytes : NPY_HEADER_LIMIT;
    wefft_status status = length ? shared_file_transfer(&file->shared, 0, bytes, length) : WEFFT_OK;
    if (!status && !npy_parse_header(bytes, (size_t)length, &file->header, complaint))
        status = FAIL(WEFFT_INVALID, "%s %s", file->shared.name, complaint);
    return status;
}

static wefft_status check_size(const npy_file *file) {
    int64_t found = file->shared.bytes, stated = file->header.file_bytes;
    if (found == stated)
        return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "%s %s: it has %" PRId64 " bytes, and its header calls for %" PRId64,
                file->shared.name,
                found < stated ? "is cut off" : "is damaged, or holds more than one array", found,
                stated);
}

wefft_status npy_open(const char *name, npy_file *file) {
    wefft_status status = shared_file_open(name, name, false, &file->shared);
    if (!status && world_rank() == 0)
        status = read_header(file);
    status = agree(status);
    if (status)
        return status;
    MPI_Bcast(&file->header, sizeof file->header, MPI_BYTE, 0, MPI_COMM_WORLD);
    return agree(check_size(file));
}

wefft_status npy_create(const char *name, wefft_type type, int ndim, const int64_t *shape,
                        npy_file *file) {
    char bytes[NPY_WRITTEN_HEADER_SIZE], path[PATH_MAX];
    file->header = npy_format_header(type, ndim, shape, bytes);
    bool first = world_rank() == 0;
    wefft_status status =
        agree(first ? draft_create(name, file->header.file_bytes, &file->unfinished) : WEFFT_OK);
    if (status)
        return status;
    snprintf(path, sizeof path, "%s", file->unfinished.path);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    status = shared_file_open(path, name, true, &file->shared);
    if (!status && first)
        status = shared_file_transfer(&file->shared, 0, bytes, (int)file->header.data_offset);
    return agree(status);
}

void npy_close(npy_file *file) {
    file->shared.writing = false; /* what is still open is given up, and needs no sync */
    shared_file_close(&file->shared);
    draft_discard(&file->unfinished);
}

/* The axis at `place` in the file's order, the slowest first. */
static int axis_at(const npy_header *header, int place) {
    return header->fortran_order ? header->ndim - 1 - place : place;
}

/* An axis is cut only once all slower ones are cut into single planes, which keeps parts whole. */
wefft_box npy_box(const npy_header *header) {
    int64_t shape[WEFFT_MAX_DIMS] = {0}, ranks = world_size(), stride = 1;
    int grid[WEFFT_MAX_DIMS] = {0};
    for (int place = 0; place < header->ndim; place++) {
        shape[place] = header->shape[axis_at(header, place)];
        grid[place] = (int)(shape[place] > 0 && shape[place] < ranks ? shape[place] : ranks);
        ranks /= grid[place];
    }
    wefft_box in_file = wefft_split(header->ndim, shape, grid, world_rank()), box = {0};
    for (int place = header->ndim - 1; place >= 0; place--) {
        int axis = axis_at(header, place);
        box.start[axis] = in_file.start[place];
        box.count[axis] = in_file.count[place];
        box.stride[axis] = stride;
        stride *= shape[place];
    }
    return box;
}

static stretch find_stretch(const npy_header *header) {
    wefft_box box = npy_box(header);
    stretch mine = {.count = 1};
    for (int axis = 0; axis < header->ndim; axis++) {
        mine.first += box.start[axis] * box.stride[axis];
        mine.count *= box.count[axis];
    }
    return mine;
}

static size_t chunk_count(stretch mine, int64_t done) {
    return mine.count - done < CHUNK_ELEMENTS ? (size_t)(mine.count - done) : CHUNK_ELEMENTS;
}

static wefft_status transfer_chunk(const npy_file *file, stretch mine, int64_t done, void *chunk) {
    int size = file->header.element.bytes;
    return shared_file_transfer(&file->shared,
                                file->header.data_offset + (mine.first + done) * size, chunk,
                                (int)chunk_count(mine, done) * size);
}

static wefft_status check_memory(const void *chunk) {
    return chunk ? WEFFT_OK : FAIL(WEFFT_NO_MEMORY, "out of memory for a file's buffer");
}

wefft_status npy_read(const npy_file *file, wefft_plan *plan, wefft_type type, void *array,
                      npy_range *range) {
    npy_element element = file->header.element, target = npy_element_of(type);
    stretch mine = find_stretch(&file->header);
    size_t size = (size_t)target.bytes;
    char *converted = malloc(CHUNK_ELEMENTS * (size + (size_t)element.bytes));
    wefft_status status = check_memory(converted);
    *range = (npy_range){.is_finite = true};
    for (int64_t done = 0; done < mine.count && !status; done += CHUNK_ELEMENTS) {
        char *raw = converted + CHUNK_ELEMENTS * size;
        size_t count = chunk_count(mine, done);
        status = transfer_chunk(file, mine, done, raw);
        if (status)
            break;
        if (npy_narrows(element, type))
            range->largest = fmaxl(range->largest, npy_largest(element, raw, count));
        npy_convert(element, raw, type, converted, count);
        range->is_finite = range->is_finite && npy_are_finite(target, converted, count);
        status = from_library(
            wefft_copy(plan, (char *)array + (size_t)done * size, converted, count * size));
    }
    free(converted);
    MPI_Allreduce(MPI_IN_PLACE, &range->largest, 1, MPI_LONG_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &range->is_finite, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return agree(status);
}

wefft_status npy_write(npy_file *file, wefft_plan *plan, const void *array, bool *is_finite) {
    stretch mine = find_stretch(&file->header);
    size_t size = (size_t)file->header.element.bytes;
    void *chunk = malloc(CHUNK_ELEMENTS * size);
    wefft_status status = check_memory(chunk);
    *is_finite = true;
    for (int64_t done = 0; done < mine.count && !status; done += CHUNK_ELEMENTS) {
        size_t count = chunk_count(mine, done);
        status = from_library(
            wefft_copy(plan, chunk, (const char *)array + (size_t)done * size, count * size));
        if (status)
            break;
        *is_finite = *is_finite && npy_are_finite(file->header.element, chunk, count);
        status = transfer_chunk(file, mine, done, chunk);
    }
    free(chunk);
    MPI_Allreduce(MPI_IN_PLACE, is_finite, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return agree(status);
}

wefft_status npy_publish(npy_file *file) {
    wefft_status status = agree(shared_file_close(&file->shared));
    if (!status && world_rank() == 0)
        status = draft_publish(&file->unfinished);
    return agree(status);
}
