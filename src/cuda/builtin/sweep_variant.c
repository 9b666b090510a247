/* Says which lines fit a tile, and words the definitions of a pass. */
#include "cuda/builtin/sweep_variant.h"

#include "core/sizes.h"
#include "core/text.h"
#include "platform/line_maps.h"

#include <inttypes.h>

enum { LONGEST_LINE_BYTES = 128 << 10 };

static int point_bytes(bool is_single) {
    return (int)wf_element_bytes(wf_type_of(is_single, true));
}

/* A sixth of the shared memory is left for padding. */
static bool lines_fit(const wf_pass *pass, bool is_single, int lines, int most_shared_bytes) {
    int bytes = (int)wf_min(LONGEST_LINE_BYTES, (int64_t)most_shared_bytes / 6 * 5);
    int most_points = bytes / lines / point_bytes(is_single);
    if (wf_pass_points(pass) > most_points)
        return false;
    wf_cuda_stages stages = wf_cuda_stages_of(pass);
    return wf_padded_points(&stages) <= most_points;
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

wf_kernel_stages wf_variant_stages(const wf_sweep_variant *variant) {
    return wf_kernel_stages_of(&variant->pass, variant->direction, variant->stages);
}

static uint64_t packed(const wf_cuda_radices *radices) {
    uint64_t bytes = 0;
    for (int i = radices->count - 1; i >= 0; i--)
        bytes = bytes << 8 | (uint64_t)radices->radix[i];
    return bytes;
}

static void define_stages(const wf_sweep_variant *variant, char *text) {
    wf_cuda_stages all = wf_cuda_stages_of(&variant->pass);
    wf_kernel_stages own = wf_variant_stages(variant);
    wf_append(text, WF_DEFINITIONS_SIZE,
              "-DRADICES=0x%" PRIx64 " -DFORWARD_RADICES=0x%" PRIx64
              " -DBACKWARD_RADICES=0x%" PRIx64 " -DROUGH=%d -DCYCLE=%d -DPRIME_PAIRS=%d",
              packed(&own.smooth), packed(&own.forward), packed(&own.backward), (int)all.rough,
              (int)all.cycle, own.prime_pairs);
    wf_append(text, WF_DEFINITIONS_SIZE,
              " -DEARLIER=%d -DSUBLINES=%d -DSUBLINE_LOOP=%d -DIS_FIRST=%d -DIS_LAST=%d "
              "-DPAIRS_REALS=%d -DIS_TURNED=%d",
              (int)own.earlier, (int)own.sublines, variant->subline_loop, own.is_first, own.is_last,
              own.pairs_reals, variant->is_turned);
}

void wf_define_pass(const wf_sweep_variant *variant, char *text) {
    const wf_pass *pass = &variant->pass;
    define_stages(variant, text);
    wf_append(text, WF_DEFINITIONS_SIZE,
              " --fmad=false -DSCALAR=%s -DVARIANT=%d -DPOINTS=%d"
              " -DBACKWARD=%d -DHAS_POINTWISE=%d -DHELD_IN=%d -DHELD_OUT=%d -DMODES=%d",
              wf_scalar_name(wf_type_of(variant->is_single, false)), (int)wf_line_variant_of(pass),
              (int)wf_pass_points(pass), variant->direction == WEFFT_BACKWARD,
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
