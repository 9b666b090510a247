/* Converts the values of a .npy file to the type of a transform. */
#include "npy_values.h"

#include <math.h>
#include <string.h>

typedef union {
    unsigned char bytes[sizeof(long double)];
    uint8_t u1;
    uint16_t u2;
    uint32_t u4;
    uint64_t u8;
    int8_t i1;
    int16_t i2;
    int32_t i4;
    int64_t i8;
    float f4;
    double f8;
    long double extended;
} scalar;

bool npy_find_element(const char *code, npy_element *element) {
    /* Like NumPy, this takes a long double to be in the format of the machine that reads it. */
    static const struct {
        char family;
        int sizes[4];
    } known[] = {{'b', {1}},
                 {'i', {1, 2, 4, 8}},
                 {'u', {1, 2, 4, 8}},
                 {'f', {2, 4, 8, sizeof(long double)}},
                 {'c', {8, 16, 2 * sizeof(long double)}}};
    for (size_t row = 0; row < sizeof known / sizeof *known; row++)
        for (int i = 0; i < 4 && known[row].sizes[i]; i++) {
            *element = (npy_element){.bytes = known[row].sizes[i], .family = known[row].family};
            char name[16];
            snprintf(name, sizeof name, "%c%d", element->family, element->bytes);
            if (strcmp(code, name) == 0)
                return true;
        }
    return false;
}

npy_element npy_element_of(wefft_type type) {
    static const npy_element elements[] = {[WEFFT_F64] = {8, 'f', false},
                                           [WEFFT_F32] = {4, 'f', false},
                                           [WEFFT_C128] = {16, 'c', false},
                                           [WEFFT_C64] = {8, 'c', false}};
    return elements[type];
}

int npy_scalar_bytes(npy_element element) {
    return element.family == 'c' ? element.bytes / 2 : element.bytes;
}

wefft_type npy_working_type(npy_element element, bool as_complex) {
    if ((element.family == 'f' || element.family == 'c') && npy_scalar_bytes(element) <= 4)
        return as_complex ? WEFFT_C64 : WEFFT_F32;
    return as_complex ? WEFFT_C128 : WEFFT_F64;
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double from_scalar(char family, int bytes, const scalar *value) {
    bool is_signed = family == 'i', is_integer = is_signed || family == 'u';
    switch (bytes) {
    case 1:
        if (!is_integer)
            return value->u1 != 0;
        return is_signed ? value->i1 : value->u1;
    case 2:
        if (!is_integer)
            return from_half(value->u2);
        return is_signed ? value->i2 : value->u2;
    case 4:
        if (!is_integer)
            return value->f4;
        return is_signed ? (double)value->i4 : (double)value->u4;
    case 8:
        if (!is_integer)
            return value->f8;
        return is_signed ? (double)value->i8 : (double)value->u8;
    default:
        return (double)value->extended;
    }
}

static double load(npy_element element, const unsigned char *from) {
    int bytes = npy_scalar_bytes(element);
    scalar value = {0};
    for (int i = 0; i < bytes; i++)
        value.bytes[i] = from[element.swapped ? bytes - 1 - i : i];
    return from_scalar(element.family, bytes, &value);
}

void npy_convert(npy_element element, const void *from, wefft_type type, void *to, size_t count) {
    npy_element target = npy_element_of(type);
    if (!element.swapped && element.family == target.family && element.bytes == target.bytes) {
        memcpy(to, from, count * (size_t)element.bytes);
        return;
    }
    size_t parts = target.family == 'c' ? 2 : 1;
    const unsigned char *next = from;
    for (size_t i = 0; i < count * parts; i++) {
        double value = 0;
        if (element.family == 'c' || i % parts == 0) {
            value = load(element, next);
            next += npy_scalar_bytes(element);
        }
        if (npy_scalar_bytes(target) == sizeof(float))
            ((float *)to)[i] = (float)value;
        else
            ((double *)to)[i] = value;
    }
}
