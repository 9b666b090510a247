/* Parses and formats the .npy header: a magic string, a version, a length, and a Python literal
 * such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }. */
#include "files/npy_header.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = 6, VERSION_END = 8, VERSION_1_TEXT_OFFSET = 10, DATA_ALIGNMENT = 64 };

static const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

typedef struct {
    const char *start, *at, *end;
    char *complaint;
} parser;

__attribute__((format(printf, 2, 3))) static bool complain(const parser *p, const char *format,
                                                           ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(p->complaint, WF_NPY_COMPLAINT_SIZE, format, values);
    va_end(values);
    /* It quotes the file, which must not steer a terminal. */
    for (char *letter = p->complaint; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    return false;
}

static bool expected(const parser *p, const char *what) {
    return complain(p, "has a damaged header: expected %s at byte %td", what, p->at - p->start);
}

static bool starts_with(const parser *p, const char *word) {
    return (size_t)(p->end - p->at) >= strlen(word) && memcmp(p->at, word, strlen(word)) == 0;
}

static void skip_spaces(parser *p) {
    while (p->at < p->end && isspace((unsigned char)*p->at))
        p->at++;
}

static bool take(parser *p, const char *word) {
    skip_spaces(p);
    bool found = starts_with(p, word);
    if (found)
        p->at += strlen(word);
    return found;
}

/* A string too long for `text` is cut short, and then matches no key or type. */
static bool take_string(parser *p, char *text, size_t size) {
    take(p, "u"); /* Python 2 */
    if (!take(p, "'") && !take(p, "\""))
        return expected(p, "a quoted string");
    const char *close = memchr(p->at, p->at[-1], (size_t)(p->end - p->at));
    if (!close || memchr(p->at, 0, (size_t)(close - p->at)))
        return expected(p, "a quoted string");
    snprintf(text, size, "%.*s", (int)(close - p->at), p->at);
    p->at = close + 1;
    return true;
}

static const char *describe_family(char family) {
    switch (family) {
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or durations";
    case 'V':
        return "raw records";
    default:
        return "values of an unknown type";
    }
}

/* Moves past the marks before a type: its byte order, and "()", the shape of a single value. */
static const char *skip_marks(const char *descr, bool *is_swapped) {
    const char *at = descr;
    for (bool has_shape = false;; has_shape = true) {
        *is_swapped |= *at == (big_endian ? '<' : '>');
        at += *at && strchr("<>|=", *at);
        if (has_shape || strncmp(at, "()", 2) != 0)
            return at;
        at += 2 + strspn(at + 2, " ");
    }
}

static bool parse_descr(parser *p, wf_npy_header *header) {
    if (take(p, "["))
        return complain(p, "holds a structured array; save one of its fields");
    char descr[32] = "";
    bool is_pair = take(p, "("), is_swapped = false; /* of a type and its shape */
    if (!take_string(p, descr, sizeof descr))
        return false;
    if (is_pair && !(take(p, ",") && take(p, "(") && take(p, ")") && take(p, ")")))
        return complain(p, "holds an array in each element; save it as one array");
    const char *type = skip_marks(descr, &is_swapped);
    if (strlen(descr) == sizeof descr - 1 || !wf_npy_find_element(type, &header->element))
        return complain(p,
                        "holds %s ('%s'); only floats, complex numbers, integers and booleans "
                        "can be transformed",
                        describe_family(type[0]), descr);
    header->element.swapped = is_swapped;
    return true;
}

static bool parse_order(parser *p, wf_npy_header *header) {
    header->fortran_order = take(p, "True");
    return header->fortran_order || take(p, "False") || expected(p, "True or False");
}

static bool parse_length(parser *p, int64_t *length) {
    const char *digits = p->at;
    for (*length = 0; p->at < p->end && isdigit((unsigned char)*p->at); p->at++)
        if (__builtin_mul_overflow(*length, 10, length) ||
            __builtin_add_overflow(*length, *p->at - '0', length))
            return complain(p, "states a length that does not fit in 64 bits");
    if (p->at == digits)
        return expected(p, "a length");
    take(p, "L"); /* Python 2 */
    return true;
}

/* After an entry of a tuple or a dictionary comes a comma or the closing bracket. */
static bool end_entry(parser *p, const char *bracket) {
    return take(p, ",") || starts_with(p, bracket) || expected(p, "a comma");
}

static bool parse_shape(parser *p, wf_npy_header *header) {
    if (!take(p, "("))
        return expected(p, "a tuple of lengths");
    for (header->ndim = 0; !take(p, ")"); header->ndim++) {
        if (header->ndim == WF_NPY_AXES)
            return complain(p, "has more than %d axes, and one for fields", WEFFT_MAX_DIMS);
        if (!parse_length(p, &header->shape[header->ndim]) || !end_entry(p, ")"))
            return false;
    }
    return true;
}

static bool parse_dictionary(parser *p, wf_npy_header *header) {
    static const struct {
        const char *name;
        bool (*parse)(parser *, wf_npy_header *);
    } keys[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { KEYS = sizeof keys / sizeof *keys };
    bool seen[KEYS] = {false};
    if (!take(p, "{"))
        return expected(p, "an opening brace");
    while (!take(p, "}")) {
        char name[32] = "";
        if (!take_string(p, name, sizeof name))
            return false;
        int key = 0;
        while (key < KEYS && strcmp(name, keys[key].name) != 0)
            key++;
        if (key == KEYS || seen[key])
            return complain(p, "has a damaged header: key '%s' is unknown or repeated", name);
        seen[key] = true;
        if (!take(p, ":"))
            return expected(p, "a colon");
        if (!keys[key].parse(p, header) || !end_entry(p, "}"))
            return false;
    }
    for (int key = 0; key < KEYS; key++)
        if (!seen[key])
            return complain(p, "has a damaged header: key '%s' is missing", keys[key].name);
    skip_spaces(p);
    return p->at == p->end || expected(p, "only spaces");
}

/* Reads up to the literal, and narrows the parser to it. */
static bool parse_preamble(parser *p) {
    const unsigned char *bytes = (const unsigned char *)p->start;
    size_t length = (size_t)(p->end - p->start);
    if (length == 0)
        return complain(p, "is an empty file");
    if (starts_with(p, "PK\3\4") || starts_with(p, "PK\5\6"))
        return complain(p, "is a .npz or zip archive; unzip it, and name one of its .npy files");
    if (memcmp(bytes, MAGIC, length < MAGIC_SIZE ? length : MAGIC_SIZE) != 0)
        return complain(p, "is not a .npy file, such as numpy.save writes");
    if (length < VERSION_END + 4)
        return complain(p, "is cut off inside its header, after %zu bytes", length);
    int major = bytes[MAGIC_SIZE], minor = bytes[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return complain(p, "has .npy version %d.%d; known are 1.0, 2.0 and 3.0", major, minor);
    size_t text_offset = major == 1 ? VERSION_1_TEXT_OFFSET : VERSION_END + 4, text_length = 0;
    for (size_t i = text_offset; i > VERSION_END; i--)
        text_length = text_length << 8 | bytes[i - 1];
    if (text_length > WF_NPY_TEXT_LIMIT)
        return complain(p, "states a header of %zu bytes; the limit is %d", text_length,
                        WF_NPY_TEXT_LIMIT);
    if (text_offset + text_length > length)
        return complain(p, "is cut off inside its header, after %zu bytes", length);
    p->at = p->start + text_offset;
    p->end = p->at + text_length;
    return true;
}

/* Returns false if the size does not fit. As in NumPy, an empty array's other lengths must too. */
static bool find_file_bytes(wf_npy_header *header) {
    int64_t bytes = header->element.bytes;
    bool is_empty = false;
    for (int axis = 0; axis < header->ndim; axis++) {
        is_empty |= header->shape[axis] == 0;
        if (header->shape[axis] > 0 && __builtin_mul_overflow(bytes, header->shape[axis], &bytes))
            return false;
    }
    return !__builtin_add_overflow(is_empty ? 0 : bytes, header->data_offset, &header->file_bytes);
}

bool wf_npy_parse_header(const char *bytes, size_t length, wf_npy_header *header,
                         char complaint[WF_NPY_COMPLAINT_SIZE]) {
    parser p = {bytes, bytes, bytes + length, complaint};
    complaint[0] = 0;
    *header = (wf_npy_header){0};
    if (!parse_preamble(&p) || !parse_dictionary(&p, header))
        return false;
    header->data_offset = p.end - p.start;
    if (header->ndim == 0)
        return complain(&p, "holds a 0-d array, which has no axis to transform");
    return find_file_bytes(header) || complain(&p, "states a size that does not fit in 64 bits");
}

wf_npy_header wf_npy_format_header(wefft_type type, int ndim, const int64_t *shape,
                                   char bytes[WF_NPY_WRITTEN_HEADER_SIZE]) {
    wf_npy_header header = {.element = wf_npy_element_of(type), .ndim = ndim};
    char *at = bytes + VERSION_1_TEXT_OFFSET, *end = bytes + WF_NPY_WRITTEN_HEADER_SIZE;
    at += snprintf(at, (size_t)(end - at), "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                   big_endian ? '>' : '<', header.element.family, header.element.bytes);
    for (int axis = 0; axis < ndim; axis++) {
        header.shape[axis] = shape[axis];
        at += snprintf(at, (size_t)(end - at), "%s%" PRId64, axis ? ", " : "", shape[axis]);
    }
    at += snprintf(at, (size_t)(end - at), "%s), }", ndim == 1 ? "," : "");
    while ((at + 1 - bytes) % DATA_ALIGNMENT != 0)
        *at++ = ' ';
    *at++ = '\n';

    header.data_offset = at - bytes;
    int64_t text_length = header.data_offset - VERSION_1_TEXT_OFFSET;
    const unsigned char version_and_length[] = {1, 0, text_length & 0xff, text_length >> 8};
    memcpy(bytes, MAGIC, sizeof MAGIC);
    memcpy(bytes + MAGIC_SIZE, version_and_length, sizeof version_and_length);
    find_file_bytes(&header);
    return header;
}
