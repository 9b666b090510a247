/* Saves and loads .npy files. Rank 0 has the header and the draft, and all ranks the values. */
#include "files/npy_file.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/error.h"
#include "core/sizes.h"
#include "core/text.h"
#include "files/draft.h"
#include "planner/problem_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Returns the number of axes. */
static int shape_in_file(const wf_distributed_array *values, bool has_field_axis,
                         int64_t shape[WF_NPY_AXES]) {
    shape[0] = values->fields;
    memcpy(shape + has_field_axis, values->shape, (size_t)values->ndim * sizeof *shape);
    return values->ndim + has_field_axis;
}

static wefft_status write_draft(const wf_distributed_array *values, bool has_field_axis,
                                wf_draft *draft, wf_file *file) {
    char text[WF_NPY_WRITTEN_HEADER_SIZE], path[PATH_MAX];
    int64_t shape[WF_NPY_AXES];
    int ndim = shape_in_file(values, has_field_axis, shape);
    wf_npy_header header = wf_npy_format_header(values->type, ndim, shape, text);
    wefft_status status = WEFFT_OK;
    if (values->team->rank == 0)
        status = wf_draft_create(draft, file, header.file_bytes);
    if (values->team->rank == 0 && status == WEFFT_OK)
        status = wf_file_transfer(file, 0, text, header.data_offset);
    WF_TRY(wf_agree(values->team->comm, status));
    memcpy(path, draft->path, sizeof path);
    WF_TRY(wf_broadcast(values->team->comm, path, sizeof path, 0));
    return wf_transfer_values(values, &header, file, path);
}

wefft_status wf_npy_save(const wf_distributed_array *values, bool has_field_axis,
                         const char *path) {
    const wf_team *team = values->team;
    wf_file file = {path, .is_writing = true};
    wf_draft draft = {0};
    wefft_status status = write_draft(values, has_field_axis, &draft, &file);
    status = wf_agree(team->comm, wf_file_close(&file, status));
    if (status == WEFFT_OK && team->rank == 0)
        status = wf_draft_publish(&draft, &file);
    wf_draft_discard(&draft);
    return wf_agree(team->comm, status);
}

typedef struct {
    char text[WF_NPY_AXES * 24];
} shape_text;

/* As NumPy writes it, whatever the notation, since it is a file's. */
static shape_text format_shape(int ndim, const int64_t *shape) {
    shape_text shown = {"("};
    for (int d = 0; d < ndim; d++)
        wf_append(shown.text, sizeof shown.text, "%s%" PRId64, d ? ", " : "", shape[d]);
    wf_append(shown.text, sizeof shown.text, "%s)", ndim == 1 ? "," : "");
    return shown;
}

static bool has_shape(const wf_npy_header *header, const wf_distributed_array *values,
                      bool has_field_axis) {
    int64_t shape[WF_NPY_AXES];
    int ndim = shape_in_file(values, has_field_axis, shape);
    return header->ndim == ndim && memcmp(header->shape, shape, (size_t)ndim * sizeof *shape) == 0;
}

static wefft_status check_header(const wf_npy_header *header, const wf_distributed_array *values,
                                 bool has_field_axis, bool converts, const char *path) {
    if (!has_shape(header, values, true) &&
        !(values->fields == 1 && has_shape(header, values, false))) {
        int64_t shape[WF_NPY_AXES];
        int ndim = shape_in_file(values, has_field_axis, shape);
        return wf_fail(WEFFT_INVALID, "%s has the shape %s, but the array has %s",
                       wf_format_path(path).text, format_shape(header->ndim, header->shape).text,
                       format_shape(ndim, shape).text);
    }
    bool drops_a_part = header->element.family == 'c' && !wf_is_complex(values->type);
    if (wf_npy_is_type(header->element, values->type) || (converts && !drops_a_part))
        return WEFFT_OK;
    return wf_fail(WEFFT_INVALID, "%s has the type %s, but the array has %s",
                   wf_format_path(path).text, wf_npy_name_of(header->element).text,
                   wf_npy_name_of(wf_npy_element_of(values->type)).text);
}

/* Small values may round to zero beside large ones, but the largest must keep its digits. */
static wefft_status check_range(const char *path, wefft_type type, long double largest) {
    bool is_large = isinf(wf_is_single(type) ? (float)largest : (double)largest);
    bool is_small = largest > 0 && largest < (wf_is_single(type) ? FLT_MIN : DBL_MIN);
    if (!is_large && !is_small)
        return WEFFT_OK;
    bool double_serves = largest >= DBL_MIN && largest <= DBL_MAX;
    return wf_fail(WEFFT_INVALID, "%s %s %s: its largest magnitude is %.3Lg; scale it%s",
                   wf_format_path(path).text, is_large ? "overflows" : "underflows",
                   wf_type_name(type), largest,
                   double_serves ? ", or leave it in double precision" : "");
}

/* The range is checked first, so that a file which is refused leaves the array as it was. */
static wefft_status read_values(const wf_distributed_array *values, const wf_npy_header *header,
                                wf_file *file) {
    if (wf_npy_narrows(header->element, values->type)) {
        long double largest = 0;
        WF_TRY(wf_find_largest(values, header, file, &largest));
        WF_TRY(check_range(file->name, values->type, largest));
    }
    return wf_agree(values->team->comm, wf_transfer_values(values, header, file, file->name));
}

wefft_status wf_npy_load(const wf_distributed_array *values, bool has_field_axis, bool converts,
                         const char *path) {
    const wf_team *team = values->team;
    wf_file file = {.name = path};
    wf_npy_header header = {0};
    wefft_status status = team->rank == 0 ? wf_file_open(&file, path) : WEFFT_OK;
    if (status == WEFFT_OK && team->rank == 0)
        status = wf_file_read_header(&file, &header);
    status = wf_agree(team->comm, status);
    if (status == WEFFT_OK)
        status = wf_broadcast(team->comm, &header, sizeof header, 0);
    if (status == WEFFT_OK)
        status = check_header(&header, values, has_field_axis, converts, path);
    if (status == WEFFT_OK)
        status = read_values(values, &header, &file);
    return wf_file_close(&file, status);
}
