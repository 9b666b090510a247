/* Converts the values of a .npy file to the type of a transform. */
#include "files/npy_values.h"

#include "core/sizes.h"

#include <math.h>
#include <stdlib.h>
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

/* Each type's size and family, then the letters and the names that NumPy 1 or 2 knows it by. Like
 * NumPy, this takes a C type to have the size and format that it has on the machine that reads. */
static const struct {
    int bytes;
    char family;
    const char *letters, *names;
} known_types[] = {
    {1, 'b', "?", "bool bool_ bool8"},
    {1, 'i', "b", "byte"},
    {1, 'u', "B", "ubyte"},
    {2, 'i', "h", "short"},
    {2, 'u', "H", "ushort"},
    {4, 'i', "i", "intc"},
    {4, 'u', "I", "uintc"},
    {8, 'i', "q", "longlong"},
    {8, 'u', "Q", "ulonglong"},
    {sizeof(long), 'i', "lnp", "long int int_ intp int0"},
    {sizeof(long), 'u', "LNP", "ulong uint uintp uint0"},
    {2, 'f', "e", "half"},
    {4, 'f', "f", "single"},
    {8, 'f', "d", "double float float_"},
    {sizeof(long double), 'f', "g", "longdouble longfloat"},
    {8, 'c', "F", "csingle singlecomplex"},
    {16, 'c', "D", "cdouble complex complex_ cfloat"},
    {2 * sizeof(long double), 'c', "G", "clongdouble clongfloat longcomplex"},
};

/* As "d", or as "f8", whose size NumPy reads by strtol. */
static bool is_code(const char *code, wf_npy_element element, const char *letters) {
    if (!code[0] || !code[1])
        return code[0] && strchr(letters, code[0]);
    char *end = NULL;
    return code[0] == element.family && strtol(code + 1, &end, 10) == element.bytes && !*end;
}

wf_npy_name wf_npy_name_of(wf_npy_element element) {
    static const char *const families[] = {
        ['b'] = "bool", ['i'] = "int", ['u'] = "uint", ['f'] = "float", ['c'] = "complex"};
    wf_npy_name name;
    snprintf(name.text, sizeof name.text, "%s%d", families[(int)element.family], 8 * element.bytes);
    return name;
}

/* As "double", or as "float64". */
static bool is_name(const char *name, wf_npy_element element, const char *names) {
    char all[80], *rest = NULL;
    snprintf(all, sizeof all, "%s %s", wf_npy_name_of(element).text, names);
    for (char *each = strtok_r(all, " ", &rest); each; each = strtok_r(NULL, " ", &rest))
        if (strcmp(name, each) == 0)
            return true;
    return false;
}

bool wf_npy_find_element(const char *spelling, wf_npy_element *element) {
    for (size_t row = 0; row < sizeof known_types / sizeof *known_types; row++) {
        *element = (wf_npy_element){known_types[row].bytes, known_types[row].family, false};
        if (is_code(spelling, *element, known_types[row].letters) ||
            is_name(spelling, *element, known_types[row].names))
            return true;
    }
    return false;
}

wf_npy_element wf_npy_element_of(wefft_type type) {
    static const wf_npy_element elements[] = {[WEFFT_F64] = {8, 'f', false},
                                              [WEFFT_F32] = {4, 'f', false},
                                              [WEFFT_C128] = {16, 'c', false},
                                              [WEFFT_C64] = {8, 'c', false}};
    return elements[type];
}

/* Of one part, if the element is complex. */
static int scalar_bytes(wf_npy_element element) {
    return element.family == 'c' ? element.bytes / 2 : element.bytes;
}

bool wf_npy_is_type(wf_npy_element element, wefft_type type) {
    wf_npy_element own = wf_npy_element_of(type);
    return element.family == own.family && element.bytes == own.bytes;
}

wefft_type wf_npy_nearest_type(wf_npy_element element) {
    bool is_complex = element.family == 'c';
    return wf_type_of((is_complex || element.family == 'f') && scalar_bytes(element) <= 4,
                      is_complex);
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

static scalar load(wf_npy_element element, const unsigned char *from) {
    int bytes = scalar_bytes(element);
    scalar value = {0};
    for (int i = 0; i < bytes; i++)
        value.bytes[i] = from[element.swapped ? bytes - 1 - i : i];
    return value;
}

static size_t scalar_count(wf_npy_element element, size_t count) {
    return element.family == 'c' ? 2 * count : count;
}

bool wf_npy_narrows(wf_npy_element element, wefft_type type) {
    return (element.family == 'f' || element.family == 'c') &&
           scalar_bytes(element) > scalar_bytes(wf_npy_element_of(type));
}

long double wf_npy_largest(wf_npy_element element, const void *values, size_t count) {
    size_t bytes = (size_t)scalar_bytes(element);
    long double largest = 0;
    for (size_t i = 0; i < scalar_count(element, count); i++) {
        scalar value = load(element, (const unsigned char *)values + i * bytes);
        long double size = fabsl(bytes == sizeof(double) ? value.f8 : value.extended);
        if (size > largest && isfinite(size))
            largest = size;
    }
    return largest;
}

void wf_npy_convert(wf_npy_element element, const void *from, wefft_type type, void *to,
                    size_t count) {
    wf_npy_element target = wf_npy_element_of(type);
    size_t parts = target.family == 'c' ? 2 : 1;
    const unsigned char *next = from;
    for (size_t i = 0; i < count * parts; i++) {
        double value = 0;
        if (element.family == 'c' || i % parts == 0) {
            scalar part = load(element, next);
            value = from_scalar(element.family, scalar_bytes(element), &part);
            next += scalar_bytes(element);
        }
        if (scalar_bytes(target) == sizeof(float))
            ((float *)to)[i] = (float)value;
        else
            ((double *)to)[i] = value;
    }
}
