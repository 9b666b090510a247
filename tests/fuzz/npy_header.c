/* Fuzzes the .npy header. An input is tried as a file, and as the text inside a header. */
#include "files/npy_header.h"

#include "fuzz.h"

static void require_same_array(const wf_npy_header *one, const wf_npy_header *other) {
    REQUIRE(one->element.family == other->element.family);
    REQUIRE(one->element.bytes == other->element.bytes);
    REQUIRE(one->element.swapped == other->element.swapped);
    REQUIRE(one->fortran_order == other->fortran_order && one->ndim == other->ndim);
    REQUIRE(memcmp(one->shape, other->shape, sizeof one->shape) == 0);
}

/* Returns the product of the lengths that are not zero. */
static int64_t check_sizes(const wf_npy_header *header) {
    REQUIRE(header->ndim >= 1 && header->ndim <= WF_NPY_AXES && header->element.bytes >= 1);
    int64_t product = 1, element_bytes = header->element.bytes;
    for (int axis = 0; axis < header->ndim; axis++) {
        REQUIRE(header->shape[axis] >= 0);
        if (header->shape[axis] == 0)
            element_bytes = 0;
        else
            REQUIRE(!__builtin_mul_overflow(product, header->shape[axis], &product));
    }
    REQUIRE(header->file_bytes - header->data_offset == product * element_bytes);
    return product;
}

static void check_written_header(const wf_npy_header *header) {
    char bytes[WF_NPY_WRITTEN_HEADER_SIZE], complaint[WF_NPY_COMPLAINT_SIZE];
    wefft_type type = wf_npy_nearest_type(header->element);
    wf_npy_header written = wf_npy_format_header(type, header->ndim, header->shape, bytes), read;
    REQUIRE(wf_npy_parse_header(bytes, (size_t)written.data_offset, &read, complaint));
    require_same_array(&read, &written);
    REQUIRE(memcmp(read.shape, header->shape, sizeof read.shape) == 0);
    REQUIRE(read.data_offset % 64 == 0 && read.file_bytes == written.file_bytes);
}

/* Returns whether the file is accepted. */
static bool check_file(const char *bytes, size_t size, wf_npy_header *header) {
    char complaint[WF_NPY_COMPLAINT_SIZE];
    bool is_read = wf_npy_parse_header(bytes, size, header, complaint);
    REQUIRE(is_read == !*complaint);
    if (!is_read)
        return false;
    size_t end = (size_t)header->data_offset;
    REQUIRE(end <= size && end <= WF_NPY_HEADER_LIMIT);
    wf_npy_header again;
    REQUIRE(!wf_npy_parse_header(bytes, end - 1, &again, complaint));
    REQUIRE(wf_npy_parse_header(bytes, end, &again, complaint));
    require_same_array(header, &again);
    if (check_sizes(header) <= (int64_t)1 << 56) /* the most that the library takes */
        check_written_header(header);
    return true;
}

/* The preamble has 10 bytes in version 1, and 12 in the others. */
static bool check_text(const uint8_t *text, size_t size, int version, wf_npy_header *header) {
    const unsigned char preamble[12] = {0x93, 'N',     'U', 'M',         'P',
                                        'Y',  version, 0,   size & 0xff, size >> 8};
    size_t offset = version == 1 ? 10 : 12;
    char *file = malloc(offset + size);
    REQUIRE(file);
    memcpy(file, preamble, offset);
    memcpy(file + offset, text, size);
    bool is_read = check_file(file, offset + size, header);
    free(file);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    wf_npy_header first, third;
    check_file((const char *)data, size, &first);
    if (size <= WF_NPY_TEXT_LIMIT && check_text(data, size, 3, &third)) {
        REQUIRE(check_text(data, size, 1, &first));
        require_same_array(&first, &third);
    }
    return 0;
}
