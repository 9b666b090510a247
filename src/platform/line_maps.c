/* Making line maps. Each family is written once, from its "near" end through the complex transform
 * to its "far" end: the forward Fourier transform, the cosine and sine kinds I, II and IV, and
 * the Hartley kind. The backward Fourier transform and kind III are the transposes, in which the
 * maps change places. */
#include "platform/line_maps.h"

#include "core/error.h"
#include "core/room.h"
#include "core/roots.h"
#include "core/sizes.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

typedef long double complex factor_value;

typedef struct {
    const wf_pass *pass;
    wefft_direction direction;
    bool is_transposed, is_sine;
    int family; /* as wf_pass_family gives it */
    wf_roots roots;
    wf_line_maps *maps;
} author;

int wf_pass_family(const wf_pass *pass) {
    if (pass->r2r_kind == WEFFT_DHT)
        return WF_HARTLEY;
    int number = pass->r2r_kind ? (int)(pass->r2r_kind - WEFFT_DCT1) % 4 + 1 : 0;
    return number == 3 ? 2 : number;
}

bool wf_pass_is_sine(const wf_pass *pass) {
    return pass->r2r_kind >= WEFFT_DST1 && pass->r2r_kind <= WEFFT_DST4;
}

bool wf_pass_is_transposed(const wf_pass *pass, wefft_direction direction) {
    bool is_third = pass->r2r_kind == WEFFT_DCT3 || pass->r2r_kind == WEFFT_DST3;
    int family = wf_pass_family(pass);
    return (family == 0 || family == 2) && is_third != (direction == WEFFT_BACKWARD);
}

/* Of the sequence whose Fourier transform is taken. */
static int64_t extended_length(const wf_pass *pass) {
    int64_t length = pass->length;
    if (wf_pass_family(pass) == 1)
        length = 2 * (pass->r2r_kind == WEFFT_DCT1 ? length - 1 : length + 1);
    return length > 1 ? length : 1;
}

int64_t wf_pass_points(const wf_pass *pass) {
    bool is_real = pass->r2r_kind || wf_pass_is_r2c(pass);
    int64_t length = extended_length(pass);
    return is_real && length % 2 == 0 ? length / 2 : length;
}

/* exp(-2 pi i power / order), where `order` divides eight times the extended length. */
static factor_value root(const author *self, int64_t power, int64_t order) {
    wf_exact value = wf_root(&self->roots, power % order * (self->roots.order / order));
    return value.re + value.im * I;
}

/* Where element `index` of a whole line lies in the line as it is held; or -1. */
static int64_t held_index(const wf_pass *pass, wefft_side side, int64_t index) {
    if (side == WEFFT_OUT && pass->interleaves)
        return wf_min(2 * index, 2 * (pass->length - index) - 1);
    if (side == WEFFT_IN || !pass->modes || pass->r2r_kind)
        return index < wf_pass_count(pass, side) ? index : -1;
    if (2 * index < pass->modes)
        return index;
    bool is_negative = !wf_pass_is_r2c(pass) && 2 * (pass->length - index) < pass->modes;
    return is_negative ? index - pass->length + pass->modes : -1;
}

static void add_term(wf_line_map *map, int64_t row, int64_t column, long double factor) {
    int32_t *columns = &map->column[row * map->terms];
    double *factors = &map->factor[row * map->terms];
    int t = 0;
    while (columns[t] != WF_NO_COLUMN && columns[t] < column)
        t++;
    for (int later = map->terms - 1; later > t && columns[t] != column; later--) {
        columns[later] = columns[later - 1];
        factors[later] = factors[later - 1];
    }
    factors[t] = (double)(factor + (columns[t] == column ? factors[t] : 0));
    columns[t] = (int32_t)column;
}

typedef enum { NEAR, FAR } line_end;

/* One scalar of a line's end. */
typedef struct {
    line_end end;
    int64_t index;
    int part, width;
} line_scalar;

/* Ties a scalar to `part` of entry `entry` of the complex transform. A transposed transform has the
 * other sign, which is the forward one read in reverse. */
static void tie(const author *self, line_scalar scalar, int64_t entry, int part,
                long double factor) {
    wf_line_maps *maps = self->maps;
    bool is_source = (scalar.end == NEAR) != self->is_transposed;
    wefft_side side = (is_source ? wf_side_before : wf_side_after)(self->direction);
    int64_t index = held_index(self->pass, side, scalar.index);
    if (index < 0)
        return;
    if (self->is_transposed && !is_source)
        entry = (maps->points - entry) % maps->points;
    if (is_source)
        add_term(&maps->before, 2 * entry + part, index * scalar.width + scalar.part, factor);
    else
        add_term(&maps->after, index * scalar.width + scalar.part, 2 * entry + part, factor);
}

/* The far scalar is the real part of `factor` times the entry, or times its conjugate. */
static void read_entry(const author *self, line_scalar far, int64_t entry, factor_value factor,
                       bool conjugates) {
    tie(self, far, entry, 0, creall(factor));
    tie(self, far, entry, 1, conjugates ? cimagl(factor) : -cimagl(factor));
}

/* Near element `index` is member `member` of the real sequence. An even one is packed in pairs. */
static void fill_sequence(const author *self, int64_t index, int64_t member, long double factor) {
    bool is_packed = self->maps->points < extended_length(self->pass);
    tie(self, (line_scalar){NEAR, index, 0, 1}, is_packed ? member / 2 : member,
        is_packed ? (int)(member % 2) : 0, factor);
}

/* The far scalar is the real part of `factor` times frequency k of the real sequence. */
static void read_spectrum(const author *self, line_scalar far, int64_t k, factor_value factor) {
    int64_t length = extended_length(self->pass);
    int64_t points = self->maps->points;
    if (points == length) {
        read_entry(self, far, k, factor, false);
        return;
    }
    factor_value turn = I * root(self, k, length);
    read_entry(self, far, k % points, factor * (1 - turn) / 2, false);
    read_entry(self, far, (length - k) % points, factor * (1 + turn) / 2, true);
}

static void write_complex_fourier(const author *self) {
    for (int64_t j = 0; j < self->pass->length; j++)
        for (int part = 0; part < 2; part++) {
            tie(self, (line_scalar){NEAR, j, part, 2}, j, part, 1);
            tie(self, (line_scalar){FAR, j, part, 2}, j, part, 1);
        }
}

static void write_real_fourier(const author *self) {
    int64_t n = self->pass->length;
    for (int64_t j = 0; j < n; j++)
        fill_sequence(self, j, j, 1);
    for (int64_t k = 0; 2 * k <= n; k++) {
        bool is_paired = k > 0 && 2 * k < n;
        long double weight = is_paired && self->is_transposed ? 2 : 1;
        read_spectrum(self, (line_scalar){FAR, k, 0, 2}, k, weight);
        if (is_paired)
            read_spectrum(self, (line_scalar){FAR, k, 1, 2}, k, -weight * I);
    }
}

/* Kind I is the Fourier transform of the line's even or odd extension. */
static void write_first_kind(const author *self) {
    int64_t n = self->pass->length;
    for (int64_t j = 0; j < n; j++) {
        int64_t member = j + self->is_sine;
        bool is_endpoint = !self->is_sine && (j == 0 || j == n - 1);
        long double weight = is_endpoint && self->pass->is_orthogonal ? sqrtl(2) : 1;
        fill_sequence(self, j, member, weight);
        if (!is_endpoint)
            fill_sequence(self, j, extended_length(self->pass) - member, self->is_sine ? -1 : 1);
        read_spectrum(self, (line_scalar){FAR, j, 0, 1}, member, self->is_sine ? I : 1 / weight);
    }
}

/* A sine kind is its cosine kind with every other near sign changed, and the far end reversed. */
static long double near_sign(const author *self, int64_t j) {
    return self->is_sine && j % 2 ? -1 : 1;
}

static line_scalar far_scalar(const author *self, int64_t k) {
    return (line_scalar){FAR, self->is_sine ? self->pass->length - 1 - k : k, 0, 1};
}

/* The even points rising, and then the odd ones falling. */
static int64_t permuted(int64_t n, int64_t j) {
    return j % 2 ? n - 1 - j / 2 : j / 2;
}

static void write_second_kind(const author *self) {
    int64_t n = self->pass->length;
    long double first_weight = self->pass->is_orthogonal ? sqrtl(2) : self->is_transposed ? 1 : 2;
    for (int64_t j = 0; j < n; j++) {
        fill_sequence(self, j, permuted(n, j), near_sign(self, j));
        read_spectrum(self, far_scalar(self, j), j, (j ? 2 : first_weight) * root(self, j, 4 * n));
    }
}

/* An even length pairs each even point with the odd one opposite, at both ends. */
static void write_fourth_kind(const author *self) {
    int64_t n = self->pass->length;
    for (int64_t j = 0; j < n; j++) {
        bool is_partner = n % 2 == 0 && j % 2 == 1;
        int64_t entry = is_partner ? (n - 1 - j) / 2 : permuted(n, j);
        factor_value r2r_twiddle = near_sign(self, j) * root(self, 4 * entry + 1, 8 * n);
        r2r_twiddle *= is_partner ? I : j % 2 ? -1 : 1;
        tie(self, (line_scalar){NEAR, j, 0, 1}, entry, 0, creall(r2r_twiddle));
        tie(self, (line_scalar){NEAR, j, 0, 1}, entry, 1, cimagl(r2r_twiddle));
        if (n % 2)
            read_entry(self, far_scalar(self, j), j, 2 * root(self, j, 4 * n), false);
        else
            read_entry(self, far_scalar(self, j), entry,
                       2 * (is_partner ? I : 1) * root(self, entry, 2 * n), false);
    }
}

/* Re z - Im z is the real part of (1 + i) z. */
static void write_hartley(const author *self) {
    for (int64_t j = 0; j < self->pass->length; j++) {
        fill_sequence(self, j, j, 1);
        read_spectrum(self, far_scalar(self, j), j, 1 + I);
    }
}

static wefft_status begin_map(wf_line_map *map, int64_t rows, int terms) {
    size_t count = (size_t)(rows * terms);
    WF_TRY(wf_check_room(12.0 * (double)count, "the tables of a line"));
    *map =
        (wf_line_map){rows, terms, malloc(count * sizeof(int32_t)), calloc(count, sizeof(double))};
    if (!map->column || !map->factor)
        return wf_out_of_memory("the tables of a line");
    for (size_t i = 0; i < count; i++)
        map->column[i] = WF_NO_COLUMN;
    return WEFFT_OK;
}

static wefft_status begin_maps(const author *self) {
    const wf_pass *pass = self->pass;
    wf_line_maps *maps = self->maps;
    bool is_complex = pass->kind == WF_COMPLEX_LINES;
    *maps = (wf_line_maps){.points = wf_pass_points(pass), .parts = wf_pass_parts(pass)};
    if (maps->points >= INT32_MAX / 8)
        return wf_fail(
            WEFFT_UNSUPPORTED,
            "an axis of length %lld is too long for a cosine or sine kind, points or modes",
            (long long)pass->length);
    int terms[2] = {[NEAR] = self->family == 4 ? 2 : 1, [FAR] = WF_MOST_TERMS};
    if (self->family == 4 || (is_complex && !pass->r2r_kind))
        terms[FAR] = terms[NEAR];
    int64_t scalars = wf_pass_count(pass, wf_side_after(self->direction)) * wf_width_after(pass);
    WF_TRY(begin_map(&maps->before, 2 * maps->points, terms[self->is_transposed ? FAR : NEAR]));
    return begin_map(&maps->after, scalars / maps->parts, terms[self->is_transposed ? NEAR : FAR]);
}

wefft_status wf_line_maps_make(const wf_pass *pass, wefft_direction direction, wf_line_maps *maps) {
    int family = wf_pass_family(pass);
    author self = {
        pass,   direction,   wf_pass_is_transposed(pass, direction), wf_pass_is_sine(pass),
        family, .maps = maps};
    wefft_status status = begin_maps(&self);
    if (status == WEFFT_OK)
        status = wf_roots_make(8 * extended_length(pass), &self.roots);
    if (status == WEFFT_OK && family == 0)
        (wf_pass_is_r2c(pass) ? write_real_fourier : write_complex_fourier)(&self);
    else if (status == WEFFT_OK)
        (family == 1   ? write_first_kind
         : family == 2 ? write_second_kind
         : family == 4 ? write_fourth_kind
                       : write_hartley)(&self);
    wf_roots_free(&self.roots);
    return status;
}

void wf_line_maps_free(wf_line_maps *maps) {
    free(maps->before.column);
    free(maps->before.factor);
    free(maps->after.column);
    free(maps->after.factor);
    *maps = (wf_line_maps){0};
}
