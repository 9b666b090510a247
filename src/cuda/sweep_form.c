/* Factors a pass's length, and fits a tile to the registers and shared memory of a block. */
#include "cuda/sweep_form.h"

#include "core/sizes.h"
#include "core/text.h"
#include "cuda/tiles.h"
#include "platform/line_maps.h"

#include <inttypes.h>

enum {
    LONGEST_LINE_BYTES = 64 << 10,
    LARGEST_LOOPED_RADIX = 127,
    BANK_BYTES = 128,   /* that shared memory serves at once */
    REGISTER_FILES = 4, /* of a multiprocessor; a warp lies in one */
    FILE_REGISTERS = 16 << 10,
    MOST_BLOCKS = 8,       /* worth asking the compiler to make room for */
    RESERVED_BYTES = 1024, /* of shared memory, by the driver for each block */
    NARROW_ROW_BYTES = 64
};

/* These change the speed, but never the bits. */
enum {
    ROW_BYTES = 128,       /* that a tile takes across lines that lie side by side */
    TILE_BYTES = 72 << 10, /* beyond which it makes do with narrow rows */
    THREAD_BYTES = 128,    /* of points that a thread holds, unless a radix needs more */
    LEAST_THREADS = 128    /* in a block */
};

typedef struct {
    int lines, line_threads, pitch, padding;
    int bytes, registers; /* of shared memory, and as estimated for a thread */
} tile_shape;

static int point_bytes(bool is_single) {
    return (int)wf_element_bytes(wf_type_of(is_single, true));
}

bool wf_sweep_kernel_serves(const wf_pass *pass, bool is_single) {
    int64_t points = wf_pass_points(pass);
    return points <= LONGEST_LINE_BYTES / point_bytes(is_single) &&
           wf_has_small_factors(points, LARGEST_LOOPED_RADIX);
}

wf_line_form wf_line_form_of(const wf_pass *pass) {
    if (pass->wall_kind)
        return WF_MAPPED_FORM;
    if (!wf_pass_halves(pass))
        return WF_COMPLEX_FORM;
    return pass->length % 2 ? WF_ODD_REAL_FORM : WF_EVEN_REAL_FORM;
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
wf_radices wf_radices_of(const wf_pass *pass) {
    int points = (int)wf_pass_points(pass);
    int rough = points;
    for (int factor = 2; factor <= WF_LARGEST_UNROLLED_RADIX; factor++)
        while (rough % factor == 0)
            rough /= factor;
    wf_radices radices = {.count = 1};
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

/* A looped stage deals its points out one by one. */
static int points_together(int radix) {
    return radix > WF_LARGEST_UNROLLED_RADIX ? 1 : radix;
}

/* The fewest threads that hold a line in every stage. A tile of them is yet to be laid out. */
static tile_shape share_line(const wf_sweep_form *form, const wf_radices *radices,
                             int thread_bytes) {
    int64_t points = wf_pass_points(&form->pass);
    int bytes = point_bytes(form->is_single);
    int64_t held = wf_max(thread_bytes / bytes, wf_divide_up(points, WF_MOST_THREADS / 2));
    for (int i = 0; i < radices->count; i++)
        held = wf_max(held, points_together(radices->radix[i]));
    int64_t threads = 1;
    for (int i = 0; i < radices->count; i++) {
        int together = points_together(radices->radix[i]);
        threads = wf_max(threads, wf_divide_up(points / together, held / together));
    }
    /* The points, a quarter as much again for twiddles and butterflies, addresses, and factors. */
    int64_t registers =
        held * bytes * 5 / 16 + 16 + (form->turns ? (form->is_single ? 48 : 24) : 0);
    return (tile_shape){.line_threads = (int)threads, .registers = (int)wf_round_up(registers, 8)};
}

/* The threads that shared memory serves at once are to meet different banks. The pitch sees to that
 * across lines, and the padding along them, where the first stage writes a radix apart. */
static tile_shape with_lines(const wf_sweep_form *form, int first_radix, tile_shape tile,
                             int lines) {
    int points = (int)wf_pass_points(&form->pass);
    int banks = BANK_BYTES / point_bytes(form->is_single);
    bool is_across = form->from.is_across && form->to.is_across;
    tile.lines = lines;
    if (first_radix % 2 || (is_across && lines >= banks))
        tile.padding = 0;
    else if (is_across && 2 * lines == banks && first_radix >= banks / 2)
        tile.padding = first_radix;
    else
        tile.padding = (int)wf_max(banks, twos_in(first_radix));
    int slots = points + 1 + (tile.padding ? points / tile.padding : 0);
    int apart = (int)wf_max(1, banks / lines);
    tile.pitch = (int)(wf_divide_up(slots, apart) | 1) * apart;
    tile.bytes = lines * tile.pitch * point_bytes(form->is_single);
    return tile;
}

static int threads_of(const tile_shape *tile) {
    return tile->lines * tile->line_threads;
}

static int blocks_that_fit(const tile_shape *tile, int most_shared_bytes) {
    if (threads_of(tile) > WF_MOST_THREADS)
        return 0;
    int warps = REGISTER_FILES * (FILE_REGISTERS / (WF_WARP * tile->registers));
    return (int)wf_min(warps / wf_divide_up(threads_of(tile), WF_WARP),
                       (most_shared_bytes + RESERVED_BYTES) / (tile->bytes + RESERVED_BYTES));
}

/* Of the narrowest elements that lie side by side; 0 if none do. */
static int64_t across_bytes(const wf_sweep_form *form) {
    int64_t (*bytes)(wefft_type) = form->pass.wall_kind ? wf_scalar_bytes : wf_element_bytes;
    int64_t from = form->from.is_across ? bytes(form->from_type) : 0;
    int64_t to = form->to.is_across ? bytes(form->to_type) : 0;
    if (from && to)
        return wf_min(from, to);
    return from || to || !form->factor.is_across ? from + to : bytes(form->from_type);
}

static tile_shape grow_tile(const wf_sweep_form *form, const wf_radices *radices, int thread_bytes,
                            int most_shared_bytes) {
    tile_shape tile =
        with_lines(form, radices->radix[0], share_line(form, radices, thread_bytes), 1);
    for (;;) {
        tile_shape wider = with_lines(form, radices->radix[0], tile, 2 * tile.lines);
        int64_t row_bytes = across_bytes(form) ? across_bytes(form) * tile.lines : INT64_MAX;
        int blocks = blocks_that_fit(&wider, most_shared_bytes);
        /* A multiprocessor needs a second block, to load while the first one computes. */
        bool is_cheap = wider.bytes <= TILE_BYTES && blocks >= 2;
        bool is_wanted = row_bytes < ROW_BYTES || threads_of(&tile) < LEAST_THREADS;
        if (blocks == 0 || (row_bytes >= NARROW_ROW_BYTES && !(is_wanted && is_cheap)))
            return tile;
        tile = wider;
    }
}

/* Threads that hold more points spend less on addresses, which may make room for a second block,
 * or for full rows. */
static tile_shape choose_tile(const wf_sweep_form *form, const wf_radices *radices,
                              int most_shared_bytes) {
    tile_shape usual = grow_tile(form, radices, THREAD_BYTES, most_shared_bytes);
    tile_shape dense = grow_tile(
        form, radices, WF_LARGEST_UNROLLED_RADIX * point_bytes(form->is_single), most_shared_bytes);
    bool gains = blocks_that_fit(&usual, most_shared_bytes) < 2 ||
                 (dense.lines > usual.lines && threads_of(&usual) >= LEAST_THREADS &&
                  across_bytes(form) * dense.lines == ROW_BYTES);
    return gains && blocks_that_fit(&dense, most_shared_bytes) >= 2 ? dense : usual;
}

static void define_pass(const wf_sweep_form *form, const wf_radices *radices, char *text) {
    const wf_pass *pass = &form->pass;
    uint64_t packed = 0;
    for (int i = radices->count - 1; i >= 0; i--)
        packed = packed << 8 | (uint64_t)radices->radix[i];
    wf_append(text, WF_DEFINITIONS_SIZE,
              "--fmad=false -DSCALAR=%s -DFORM=%d -DPOINTS=%d -DRADICES=0x%" PRIx64
              " -DBACKWARD=%d -DTURNS=%d -DHELD_IN=%d -DHELD_OUT=%d -DMODES=%d -DBEFORE=%d "
              "-DAFTER=%d",
              wf_scalar_name(wf_type_of(form->is_single, false)), (int)wf_line_form_of(pass),
              (int)wf_pass_points(pass), packed, form->direction == WEFFT_BACKWARD, form->turns,
              (int)wf_pass_count(pass, WEFFT_IN), (int)wf_pass_count(pass, WEFFT_OUT),
              (int)pass->modes, (int)wf_max(1, form->terms[0]), (int)wf_max(1, form->terms[1]));
}

wf_kernel wf_sweep_kernel(const wf_sweep_form *form, int most_shared_bytes, int *block_lines) {
    wf_radices radices = wf_radices_of(&form->pass);
    tile_shape tile = choose_tile(form, &radices, most_shared_bytes);
    wf_kernel kernel = {
        .source = &wf_sweep_source, .threads = threads_of(&tile), .shared_bytes = tile.bytes};
    int64_t blocks = wf_min(blocks_that_fit(&tile, most_shared_bytes),
                            wf_min(MOST_BLOCKS, WF_MOST_THREADS / kernel.threads));
    define_pass(form, &radices, kernel.definitions);
    wf_append(kernel.definitions, sizeof kernel.definitions,
              " -DFROM=%s -DTO=%s -DFROM_ACROSS=%d -DTO_ACROSS=%d -DFACTOR_ACROSS=%d "
              "-DFROM_PAIRS=%d -DTO_PAIRS=%d -DLOOPS=%d -DINDEX=%s -DSEGMENTS=%d -DLINES=%d "
              "-DLINE_THREADS=%d -DPITCH=%d -DPADDING=%d -DBLOCKS=%d",
              wf_scalar_name(form->from_type), wf_scalar_name(form->to_type), form->from.is_across,
              form->to.is_across, form->factor.is_across, form->from.has_pairs, form->to.has_pairs,
              form->loops, form->has_many_lines ? "Wide" : "unsigned", form->segments, tile.lines,
              tile.line_threads, tile.pitch, tile.padding, (int)wf_max(1, blocks));
    *block_lines = tile.lines;
    return kernel;
}
