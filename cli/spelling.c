/* Reads and writes names, counts and shapes. */
#include "spelling.h"

#include "failure.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

const char *const type_names[] = {"f64", "f32", "c128", "c64", NULL};
const char *const kind_names[] = {"",     "fft",  "none", "rfft", "dct1", "dct2", "dct3",
                                  "dct4", "dst1", "dst2", "dst3", "dst4", "dht",  NULL};
const char *const norm_names[] = {"backward", "none", "forward", "ortho", NULL};
const char *const platform_names[] = {"host", "cuda", NULL};

static const char *const numpy_type_names[] = {"float64", "float32", "complex128", "complex64",
                                               NULL};

static wefft_status read_word(const char *what, const char *word, size_t length,
                              const char *const *names, int *value) {
    char valid[256] = "";
    for (int i = 0; names[i]; i++) {
        if (length > 0 && strlen(names[i]) == length && strncasecmp(word, names[i], length) == 0) {
            *value = i;
            return WEFFT_OK;
        }
        size_t used = strlen(valid);
        snprintf(valid + used, sizeof valid - used, "%s%s", used ? ", " : "", names[i]);
    }
    return FAIL(WEFFT_INVALID, "unknown %s '%.*s'; choose from %s", what, (int)length, word, valid);
}

wefft_status read_name(const char *what, const char *text, const char *const *names, int *value) {
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return read_word(what, text, length, names, value);
}

wefft_status read_type(const char *text, wefft_type *type) {
    int value = 0;
    wefft_status status = read_name("type", text, numpy_type_names, &value);
    if (status)
        status = read_name("type", text, type_names, &value);
    *type = (wefft_type)value;
    return status;
}

wefft_status read_kinds(const char *text, int *count, wefft_kind *kinds) {
    *count = 0;
    text += strspn(text, SPACES);
    do {
        if (*count == WEFFT_MAX_DIMS)
            return FAIL(WEFFT_INVALID, "--kinds names more than %d axes", WEFFT_MAX_DIMS);
        size_t length = strcspn(text, "," SPACES);
        int value = 0;
        wefft_status status = read_word("kind", text, length, kind_names, &value);
        if (status)
            return status;
        kinds[(*count)++] = (wefft_kind)value;
        text += length + strspn(text + length, SPACES);
        text += *text == ',';
        text += strspn(text, SPACES);
    } while (*text);
    return WEFFT_OK;
}

/* Reads a number with the spaces around it, or else gives -1. It has no sign and no leading zero,
 * which also keeps "1,024" from passing as two lengths. */
static int64_t take_number(const char **text) {
    const char *digits = *text + strspn(*text, SPACES);
    if (!isdigit((unsigned char)digits[0]) ||
        (digits[0] == '0' && isdigit((unsigned char)digits[1])))
        return -1;
    char *end;
    errno = 0;
    int64_t number = strtoimax(digits, &end, 10);
    *text = end + strspn(end, SPACES);
    return errno ? -1 : number;
}

static bool take(const char **text, const char *mark) {
    bool found = strncasecmp(*text, mark, strlen(mark)) == 0;
    if (found)
        *text += strlen(mark);
    return found;
}

/* Besides 4x5x6, takes the multiplication sign, and NumPy's (4, 5, 6) and (4,). */
wefft_status read_lengths(const char *text, int *ndim, int64_t *shape) {
    const char *at = text + strspn(text, SPACES);
    bool tuple = take(&at, "("), is_number;
    *ndim = 0;
    do {
        if (*ndim == WEFFT_MAX_DIMS)
            return FAIL(WEFFT_INVALID, "shape '%s' has more than %d axes", text, WEFFT_MAX_DIMS);
        shape[*ndim] = take_number(&at);
        is_number = shape[(*ndim)++] >= 0;
    } while (is_number && (take(&at, "x") || take(&at, "\u00d7") || take(&at, ",")) && *at != ')');
    if (!is_number || tuple != take(&at, ")") || at[strspn(at, SPACES)])
        return FAIL(WEFFT_INVALID,
                    "shape '%s' is not 64-bit lengths joined by x, as in 256x256x128", text);
    return WEFFT_OK;
}

wefft_status read_shape(const char *text, int *ndim, int64_t *shape) {
    wefft_status status = read_lengths(text, ndim, shape);
    for (int axis = 0; axis < *ndim && !status; axis++)
        if (shape[axis] == 0)
            status = FAIL(WEFFT_INVALID, "shape '%s' has no elements to time", text);
    return status;
}

wefft_status read_count(const char *what, const char *text, int most, int *count) {
    const char *at = text;
    int64_t number = take_number(&at);
    if (number < 1 || number > most || *at)
        return FAIL(WEFFT_INVALID, "%s takes a whole number from 1 to %d, not '%s'", what, most,
                    text);
    *count = (int)number;
    return WEFFT_OK;
}

static void append(axis_list *list, const char *separator, const char *entry) {
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? separator : "", entry);
}

axis_list spell_shape(int ndim, const int64_t *shape, const char *separator) {
    axis_list list = {""};
    for (int axis = 0; axis < ndim; axis++) {
        char length[21];
        snprintf(length, sizeof length, "%" PRId64, shape[axis]);
        append(&list, separator, length);
    }
    return list;
}

axis_list spell_kinds(const wefft_problem *problem, const char *separator) {
    axis_list list = {""};
    for (int axis = 0; axis < problem->ndim; axis++)
        append(&list, separator, kind_names[problem->kind[axis] ? problem->kind[axis] : WEFFT_FFT]);
    return list;
}

const int64_t *held_lengths(const wefft_problem *problem, const int64_t *held) {
    for (int axis = 0; axis < problem->ndim; axis++)
        if (held[axis] > 0)
            return held;
    return problem->shape;
}
