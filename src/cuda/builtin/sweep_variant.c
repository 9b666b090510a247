/* Factors a pass's length, and words the definitions of its transform. */
#include "cuda/builtin/sweep_variant.h"

#include "core/sizes.h"
#include "core/text.h"
#include "platform/line_maps.h"

#include <inttypes.h>

enum { LONGEST_LINE_BYTES = 64 << 10, LARGEST_LOOPED_RADIX = 127 };

static int point_bytes(bool is_single) {
    return (int)wf_element_bytes(wf_type_of(is_single, true));
}

/* A sixth of the shared memory is left for padding. */
static bool lines_fit(const wf_pass *pass, bool is_single, int lines, int most_shared_bytes) {
    int bytes = (int)wf_min(LONGEST_LINE_BYTES, (int64_t)most_shared_bytes / 6 * 5);
    int64_t points = wf_pass_points(pass);
    return points <= bytes / lines / point_bytes(is_single) &&
           wf_has_small_factors(points, LARGEST_LOOPED_RADIX);
}

bool wf_sweep_kernel_serves(const wf_pass *pass, bool is_single, int most_shared_bytes) {
    return lines_fit(pass, is_single, 1, most_shared_bytes);
}

/* A tile must hold both parts of a complex line, which a complex factor mixes. */
bool wf_sweep_kernel_fuses_pointwise(const wf_pass *pass, bool is_single) {
    return lines_fit(pass, is_single, wf_pass_parts(pass), WF_LEAST_SHARED_BYTES);
}

wf_line_variant wf_line_variant_of(const wf_pass *pass) {
    int family = wf_pass_family(pass);
    if (family == 1)
        return WF_EVEN_REAL_VARIANT;
    if (family != 2 && family != WF_HARTLEY && !wf_pass_is_r2c(pass))
        return WF_COMPLEX_VARIANT;
    return pass->length % 2 ? WF_ODD_REAL_VARIANT : WF_EVEN_REAL_VARIANT;
}

/* Into `count` falling factors of at most `largest`, each as small as it can be. */
static bool split(int points, int count, int largest, int *factors) {
    if (count == 0)
        return points == 1;
    for (*factors = 1; *factors <= largest; ++*factors)
        if (points % *factors == 0 && split(points / *factors, count - 1, *factors, factors + 1))
            return true;
    return false;
}

static int twos_in(int radix) {
    return radix & -radix;
}

/* The fewest stages. The radix with the most twos goes first, which suits the tile's padding. */
wf_cuda_radices wf_cuda_radices_of(const wf_pass *pass) {
    int points = (int)wf_pass_points(pass);
    int rough = points;
    for (int factor = 2; factor <= WF_LARGEST_UNROLLED_RADIX; factor++)
        while (rough % factor == 0)
            rough /= factor;
    wf_cuda_radices radices = {.count = 1};
    while (!split(points / rough, radices.count, WF_LARGEST_UNROLLED_RADIX, radices.radix))
        radices.count++;
    for (int i = 1; i < radices.count; i++) {
        int radix = radices.radix[i];
        if (twos_in(radix) > twos_in(radices.radix[0])) {
            radices.radix[i] = radices.radix[0];
            radices.radix[0] = radix;
        }
    }
    for (int factor = WF_LARGEST_UNROLLED_RADIX + 1; rough > 1; factor++)
        for (; rough % factor == 0; rough /= factor)
            radices.radix[radices.count++] = factor;
    return radices;
}

void wf_define_pass(const wf_sweep_variant *variant, char *text) {
    const wf_pass *pass = &variant->pass;
    wf_cuda_radices radices = wf_cuda_radices_of(pass);
    uint64_t packed = 0;
    for (int i = radices.count - 1; i >= 0; i--)
        packed = packed << 8 | (uint64_t)radices.radix[i];
    wf_append(text, WF_DEFINITIONS_SIZE,
              "--fmad=false -DSCALAR=%s -DVARIANT=%d -DPOINTS=%d -DRADICES=0x%" PRIx64
              " -DBACKWARD=%d -DHAS_POINTWISE=%d -DHELD_IN=%d -DHELD_OUT=%d -DMODES=%d",
              wf_scalar_name(wf_type_of(variant->is_single, false)), (int)wf_line_variant_of(pass),
              (int)wf_pass_points(pass), packed, variant->direction == WEFFT_BACKWARD,
              variant->has_pointwise, (int)wf_pass_count(pass, WEFFT_IN),
              (int)wf_pass_count(pass, WEFFT_OUT), (int)pass->modes);
    wf_append(text, WF_DEFINITIONS_SIZE, " -DINTERLEAVES=%d -DTWIDDLES=%d", pass->interleaves,
              pass->twiddle.order > 0);
    wefft_kind kind = pass->r2r_kind;
    wf_append(text, WF_DEFINITIONS_SIZE,
              " -DFAMILY=%d -DREALS=%d -DPARTS=%d -DIS_SINE=%d -DIS_THIRD=%d -DIS_ORTHOGONAL=%d",
              wf_pass_family(pass), (int)pass->length, wf_pass_parts(pass), wf_pass_is_sine(pass),
              kind == WEFFT_DCT3 || kind == WEFFT_DST3, pass->is_orthogonal);
}
