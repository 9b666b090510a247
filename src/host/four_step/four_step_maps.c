/* Making the maps of a long line, by the methods of platform/line_maps.c. Each family is written
 * from its near end, the real sequence, to its far end, the spectrum. A backward Fourier transform,
 * and with it kind III, goes from the far end to the near one. */
#include "host/four_step/four_step_maps.h"

#include "core/error.h"
#include "core/sizes.h"
#include "platform/line_maps.h"

#include <math.h>

typedef struct {
    wf_four_step_map *map;
    int64_t elements; /* that the line holds here */
    bool is_reversed;
} line_end;

typedef struct {
    const wf_pass *pass;
    int64_t n, points;
    bool is_sine, is_backward, pairs_reals;
    line_end near, far;
    int64_t *bytes;
} author;

/* Indices from `first` on, `step` apart. */
typedef struct {
    int64_t first, step;
} progression;

enum { REAL, IMAGINARY };

/* Leaves out the elements that the line does not hold. */
static void add_copy(const line_end *end, wf_strided_copy copy) {
    int64_t step = copy.element_step, skipped = 0;
    if (step > 0)
        copy.count = wf_min(copy.count, wf_divide_up(end->elements - copy.element, step));
    else
        skipped = wf_divide_up(wf_max(0, copy.element + 1 - end->elements), -step);
    copy.count -= skipped;
    copy.position += skipped * copy.position_step;
    copy.element += skipped * step;
    if (copy.count <= 0)
        return;
    end->map->copies[end->map->copy_count++] = copy;
    int64_t last = copy.position + (copy.count - 1) * copy.position_step;
    end->map->entries = wf_max(end->map->entries, last / 2 + 1);
}

/* Ties real elements to one part of the entries from `entry` on. */
static void tie_entries(const author *self, const line_end *end, int64_t entry, int part,
                        int64_t count, progression elements, double factor) {
    if (end->is_reversed)
        elements = (progression){self->n - 1 - elements.first, -elements.step};
    add_copy(end, (wf_strided_copy){count, 2 * entry + part, 2, elements.first, elements.step, 0,
                                    factor});
}

/* Ties near elements to the members of the real sequence from `member` on. */
static void tie_members(const author *self, int64_t member, int64_t count, progression elements,
                        double factor) {
    int64_t step = self->pairs_reals ? 1 : 2;
    add_copy(&self->near, (wf_strided_copy){count, member * step, step, elements.first,
                                            elements.step, 0, factor});
}

/* Ties complex elements to the entries from `entry` on, or to their conjugates. */
static void tie_complex(const line_end *end, int64_t entry, int64_t count, progression elements,
                        bool conjugates) {
    for (int part = REAL; part <= IMAGINARY; part++)
        add_copy(end, (wf_strided_copy){count, 2 * entry + part, 2, elements.first, elements.step,
                                        part, part == IMAGINARY && conjugates ? -1 : 1});
}

/* A part that a forward transform sets to zero, and a backward one ignores. */
static void add_far_zero(const author *self, int64_t element, int part) {
    if (!self->is_backward)
        add_copy(&self->far, (wf_strided_copy){1, 0, 2, element, 1, part, 0});
}

/* exp(-2 pi i (first + e step) / 8 n) for entry e. */
static wefft_status add_twiddles(const author *self, const line_end *end, progression powers) {
    wf_sequence_terms terms = {8 * self->n, powers.first, powers.step, self->points + 1, 1};
    return wf_root_sequence_make(terms, &end->map->twiddles, self->bytes);
}

/* An even number of modes leaves the highest without its partner, and so drops it. */
static void write_complex_fourier(const author *self) {
    int64_t n = self->n, modes = self->pass->modes;
    int64_t positive = ((modes ? modes : n) + 1) / 2, negative = modes ? positive - 1 : n / 2;
    progression rising = {0, 1}, highest = {(modes ? modes : n) - negative, 1};
    if (self->pass->interleaves) {
        rising.step = 2;
        highest = (progression){2 * negative - 1, -2};
    }
    tie_complex(&self->near, 0, n, (progression){0, 1}, false);
    tie_complex(&self->far, 0, positive, rising, false);
    tie_complex(&self->far, n - negative, negative, highest, false);
    for (int part = REAL; part <= IMAGINARY && modes && modes % 2 == 0; part++)
        add_far_zero(self, modes / 2, part);
}

static void write_real_fourier(const author *self) {
    int64_t n = self->n, modes = self->pass->modes ? self->pass->modes : n;
    int64_t paired = (modes - 1) / 2;
    bool has_highest = modes == n && n % 2 == 0;
    tie_members(self, 0, n, (progression){0, 1}, 1);
    add_copy(&self->far, (wf_strided_copy){1 + paired + has_highest, 0, 2, 0, 1, REAL, 1});
    add_copy(&self->far, (wf_strided_copy){paired, 3, 2, 1, 1, IMAGINARY, 1});
    add_far_zero(self, 0, IMAGINARY);
    for (int part = has_highest; part <= IMAGINARY && modes % 2 == 0; part++)
        add_far_zero(self, modes / 2, part);
    if (self->is_backward && !self->pairs_reals)
        tie_complex(&self->far, n - paired, paired, (progression){paired, -1}, true);
}

/* The Fourier transform of the line's even or odd extension. */
static void write_first_kind(const author *self) {
    int64_t n = self->n;
    if (self->is_sine) {
        tie_members(self, 1, n, (progression){0, 1}, 1);
        tie_members(self, n + 2, n, (progression){n - 1, -1}, -1);
        tie_entries(self, &self->far, 1, IMAGINARY, n, (progression){0, 1}, -1);
        return;
    }
    double weight = self->pass->is_orthogonal ? sqrt(2) : 1;
    for (int64_t end = 0; end < n; end += n - 1) {
        tie_members(self, end, 1, (progression){end, 1}, weight);
        tie_entries(self, &self->far, end, REAL, 1, (progression){end, 1}, 1 / weight);
    }
    tie_members(self, 1, n - 2, (progression){1, 1}, 1);
    tie_members(self, n, n - 2, (progression){n - 2, -1}, 1);
    tie_entries(self, &self->far, 1, REAL, n - 2, (progression){1, 1}, 1);
}

/* The even points rising, and then the odd ones falling. */
static void tie_even_then_odd(const author *self, double odd_factor) {
    int64_t odd = self->n / 2, even = self->n - odd;
    tie_members(self, 0, even, (progression){0, 2}, 1);
    tie_members(self, even, odd, (progression){2 * odd - 1, -2}, odd_factor);
}

/* Makhoul's method: frequency k, twiddled, holds results k and n - k. Backward, an odd length needs
 * its whole spectrum. */
static wefft_status write_second_kind(const author *self) {
    int64_t n = self->n;
    int64_t last = self->is_backward && !self->pairs_reals ? n - 1 : n / 2;
    double weight = self->is_backward ? 1 : 2;
    tie_even_then_odd(self, self->is_sine ? -1 : 1);
    tie_entries(self, &self->far, 0, REAL, 1, (progression){0, 1},
                self->pass->is_orthogonal ? sqrt(2) : weight);
    tie_entries(self, &self->far, 1, REAL, last, (progression){1, 1}, weight);
    tie_entries(self, &self->far, 1, IMAGINARY, self->is_backward ? last : (n - 1) / 2,
                (progression){n - 1, -1}, -weight);
    return add_twiddles(self, &self->far, (progression){0, self->is_backward ? -2 : 2});
}

/* An even length pairs each even point with the odd one opposite, at both ends. */
static wefft_status write_fourth_kind(const author *self) {
    int64_t n = self->n;
    double odd_sign = self->is_sine ? -1 : 1;
    if (n % 2) {
        tie_even_then_odd(self, -odd_sign);
        tie_entries(self, &self->far, 0, REAL, n, (progression){0, 1}, 2);
    } else {
        tie_entries(self, &self->near, 0, REAL, n / 2, (progression){0, 2}, 1);
        tie_entries(self, &self->near, 0, IMAGINARY, n / 2, (progression){n - 1, -2}, odd_sign);
        tie_entries(self, &self->far, 0, REAL, n / 2, (progression){0, 2}, 2);
        tie_entries(self, &self->far, 0, IMAGINARY, n / 2, (progression){n - 1, -2}, -2);
    }
    WF_TRY(add_twiddles(self, &self->near, (progression){1, 4}));
    return add_twiddles(self, &self->far, (progression){0, n % 2 ? 2 : 4});
}

/* Frequency k, times 1 + i, holds results k and n - k. */
static wefft_status write_hartley(const author *self) {
    int64_t n = self->n;
    tie_members(self, 0, n, (progression){0, 1}, 1);
    tie_entries(self, &self->far, 0, REAL, n / 2 + 1, (progression){0, 1}, sqrt(2));
    tie_entries(self, &self->far, 1, IMAGINARY, (n - 1) / 2, (progression){n - 1, -1}, sqrt(2));
    return add_twiddles(self, &self->far, (progression){7 * n, 0});
}

static wefft_status write_maps(const author *self, int family) {
    if (family == WF_HARTLEY)
        return write_hartley(self);
    if (family == 2)
        return write_second_kind(self);
    if (family == 4)
        return write_fourth_kind(self);
    if (family == 1)
        write_first_kind(self);
    else if (wf_pass_is_r2c(self->pass))
        write_real_fourier(self);
    else
        write_complex_fourier(self);
    return WEFFT_OK;
}

wefft_status wf_four_step_maps_make(const wf_pass *pass, wefft_direction direction,
                                    wf_four_step_maps *maps, int64_t *bytes) {
    int family = wf_pass_family(pass);
    int64_t points = wf_pass_points(pass);
    bool is_backward = wf_pass_is_transposed(pass, direction), is_sine = wf_pass_is_sine(pass);
    *maps =
        (wf_four_step_maps){.direction = is_backward ? WEFFT_BACKWARD : WEFFT_FORWARD,
                            .pairs_reals = family == 1 || (family != 4 && points < pass->length)};
    line_end ends[2] = {{&maps->before, .elements = wf_pass_count(pass, wf_side_before(direction))},
                        {&maps->after, .elements = wf_pass_count(pass, wf_side_after(direction))}};
    ends[!is_backward].is_reversed = is_sine && family != 1;
    author self = {pass,
                   pass->length,
                   points,
                   is_sine,
                   is_backward,
                   maps->pairs_reals,
                   ends[is_backward],
                   ends[!is_backward],
                   bytes};
    WF_TRY(write_maps(&self, family));
    maps->before.entries = points + (maps->pairs_reals && is_backward);
    if (!maps->pairs_reals)
        return WEFFT_OK;
    int64_t sign = is_backward ? -1 : 1;
    wf_sequence_terms terms = {4 * points, sign * points, sign * 2, points / 2 + 1,
                               is_backward ? 1 : 0.5};
    return wf_root_sequence_make(terms, &maps->real_twiddles, bytes);
}

void wf_four_step_maps_free(wf_four_step_maps *maps) {
    wf_root_sequence_free(&maps->real_twiddles);
    wf_root_sequence_free(&maps->before.twiddles);
    wf_root_sequence_free(&maps->after.twiddles);
}
