/* Tries the tiles that fit a block's registers and shared memory, and takes the one that a model
 * finds fastest. The model's figures are fitted to an H200, at lengths from 256 to 2048. */
#include "cuda/builtin/sweep_tile.h"

#include "core/sizes.h"
#include "cuda/copy/launch_model.h"
#include "platform/line_maps.h"

#include <math.h>
#include <string.h>

enum {
    BANK_BYTES = 128,   /* that shared memory serves at once */
    REGISTER_FILES = 4, /* of a multiprocessor; a warp lies in one */
    FILE_REGISTERS = 16 << 10,
    REGISTER_BYTES = 4,
    RESERVED_BYTES = 1024 /* of shared memory, by the driver for each block */
};

enum {
    LEAST_HELD_BYTES = 128, /* by a thread, unless the line is shorter */
    MOST_HELD_BYTES = 384,
    USUAL_HELD = 16,    /* points */
    LEAST_THREADS = 64, /* in a block */
    MOST_BLOCKS = 16    /* worth asking the compiler to make room for */
};

enum { AMPLE_BLOCKS = 128 }; /* in a launch */
enum { RAGGED_BYTES = 64 };

typedef struct {
    int radix, butterflies;
} stage;

typedef struct {
    const wf_sweep_variant *variant;
    stage stages[2 * WF_MOST_CUDA_RADICES];
    int stage_count;
    bool has_odd_start;
    int busy_points; /* that the stages hold of a line */
    int points, point_bytes, most_shared_bytes;
} fitter;

/* The fewest threads that hold a line in every stage, with at most so many points each. */
static wf_sweep_tile share_line(const fitter *self, int most_held) {
    int64_t threads = 1, held = 1;
    for (const stage *at = self->stages; at < self->stages + self->stage_count; at++)
        threads = wf_max(threads, wf_divide_up(at->butterflies, most_held / at->radix));
    for (const stage *at = self->stages; at < self->stages + self->stage_count; at++)
        held = wf_max(held, at->radix * wf_divide_up(at->butterflies, threads));
    return (wf_sweep_tile){.line_threads = (int)threads, .held = (int)held};
}

static int threads_of(const wf_sweep_tile *tile) {
    return (int)wf_max(tile->threads, (int64_t)tile->lines * tile->line_threads);
}

static int held_registers(const fitter *self, const wf_sweep_tile *tile) {
    return tile->held * self->point_bytes / REGISTER_BYTES;
}

/* With fewer, a thread would spill, which costs more than any tile gains. Beside its points it has
 * a butterfly's values and twiddles, and whatever the ends add. */
static int needed_registers(const fitter *self, const wf_sweep_tile *tile) {
    const wf_sweep_variant *variant = self->variant;
    int held = held_registers(self, tile);
    int ends = variant->segments > 1 || variant->from.has_rows || variant->to.has_rows ? 8 : 0;
    ends += wf_pass_is_r2c(&variant->pass) ? 16 : 0;
    if (variant->pass.twiddle.order && variant->stages.first == 0)
        ends += variant->is_single ? 8 : 24;
    if (variant->pass.r2r_kind)
        ends = 32;
    if (variant->has_pointwise)
        ends = (int)wf_max(ends, variant->is_single ? 56 : 24);
    return held + (int)wf_max(2 * (int64_t)self->point_bytes, held / 3) + ends;
}

static int blocks_that_fit(const fitter *self, const wf_sweep_tile *tile, int64_t registers) {
    if (threads_of(tile) > WF_MOST_THREADS)
        return 0;
    int64_t warps = REGISTER_FILES * (FILE_REGISTERS / (WF_WARP * wf_round_up(registers, 8)));
    return (int)wf_min(
        wf_min(warps / wf_max(1, wf_divide_up(threads_of(tile), WF_WARP)), MOST_BLOCKS),
        (self->most_shared_bytes + RESERVED_BYTES) / (tile->bytes + RESERVED_BYTES));
}

static int ample_registers(const fitter *self, const wf_sweep_tile *tile) {
    return (int)wf_max(needed_registers(self, tile),
                       held_registers(self, tile) + 4 * self->point_bytes);
}

/* A multiprocessor needs a second block, to load while the first one computes. Further ones gain
 * less than spare registers do, in which a thread's loads overlap. */
static int choose_blocks(const fitter *self, const wf_sweep_tile *tile) {
    return (int)wf_min(blocks_that_fit(self, tile, needed_registers(self, tile)),
                       wf_max(2, blocks_that_fit(self, tile, ample_registers(self, tile))));
}

/* The threads that shared memory serves at once are to meet different banks. The pitch sees to that
 * across lines, and the padding along them, where the first stage writes a radix apart. */
static wf_sweep_tile with_lines(const fitter *self, wf_sweep_tile tile, int lines) {
    int first_radix = self->stage_count && !self->has_odd_start ? self->stages[0].radix : 1;
    int banks = BANK_BYTES / self->point_bytes;
    bool is_across = self->variant->from.is_across && self->variant->to.is_across;
    tile.lines = lines;
    if (first_radix % 2 || (is_across && lines >= banks))
        tile.padding = 0;
    else if (is_across && 2 * lines == banks && first_radix >= banks / 2)
        tile.padding = first_radix;
    else
        tile.padding = (int)wf_max(banks, first_radix & -first_radix);
    int slots = self->points + 1 + (tile.padding ? self->points / tile.padding : 0);
    int apart = (int)wf_max(1, banks / lines);
    tile.pitch = (int)(wf_divide_up(slots, apart) | 1) * apart;
    tile.bytes =
        (int)wf_divide_up(threads_of(&tile), tile.line_threads) * tile.pitch * self->point_bytes;
    tile.blocks = choose_blocks(self, &tile);
    return tile;
}

bool wf_coalesces_lines(const wf_sweep_variant *variant, wf_line_access access,
                        const wf_sweep_tile *tile) {
    int64_t bytes = tile->line_threads * wf_element_bytes(wf_type_of(variant->is_single, true));
    return access.is_dense && variant->stages.end == 0 && !variant->pass.r2r_kind &&
           !variant->has_pointwise && bytes < WF_SECTOR_BYTES;
}

/* What neighbouring threads touch of an array in one piece. */
static int64_t row_bytes(const wf_sweep_variant *variant, const wf_sweep_tile *tile,
                         wf_line_access access, wefft_type type) {
    if (wf_coalesces_lines(variant, access, tile))
        return BANK_BYTES;
    if (!access.is_across)
        return tile->line_threads * wf_element_bytes(wf_complex_type(type));
    return tile->lines * (variant->pass.r2r_kind ? wf_scalar_bytes : wf_element_bytes)(type);
}

int64_t wf_stored_run_bytes(const wf_sweep_variant *variant, const wf_sweep_tile *tile) {
    return row_bytes(variant, tile, variant->to, variant->to_type);
}

/* Short runs into another GPU take a bounce buffer, which any tile beats. */
static double speed_of_peer_stores(const fitter *self, const wf_sweep_tile *tile) {
    return self->variant->to.is_peer && wf_stored_run_bytes(self->variant, tile) < WF_PEER_RUN_BYTES
               ? 0.1
               : 1;
}

/* A warp's short rows along the lines cost little, since its next accesses continue them. */
static double speed_of_end(const wf_sweep_variant *variant, const wf_sweep_tile *tile,
                           wf_line_access access, wefft_type type) {
    int64_t bytes = row_bytes(variant, tile, access, type);
    if (wf_coalesces_lines(variant, access, tile))
        return 0.85;
    if (!access.is_across && bytes >= WF_SECTOR_BYTES)
        return bytes < 64 ? 0.9 : bytes < 128 ? 0.96 : 1;
    if (access.is_ragged) /* both ends of a row share their sectors with other tiles */
        return fmin(1, 1.1 * (double)bytes / (double)(bytes + RAGGED_BYTES));
    if (bytes < 64)
        return 0.83 * sqrt((double)bytes / 64);
    return bytes < 128 ? 0.83 : bytes < 256 ? 0.97 : 1;
}

static double speed_of_rows(const fitter *self, const wf_sweep_tile *tile) {
    const wf_sweep_variant *variant = self->variant;
    double speed = fmin(speed_of_end(variant, tile, variant->from, variant->from_type),
                        speed_of_end(variant, tile, variant->to, variant->to_type));
    if (variant->factor.is_across)
        speed = fmin(speed, speed_of_end(variant, tile, variant->factor, variant->from_type));
    return speed;
}

/* A lone block keeps the memory busy only as far as it is large. */
static double speed_of_blocks(const fitter *self, const wf_sweep_tile *tile) {
    double bytes = (double)tile->lines * self->points * self->point_bytes;
    if (tile->blocks < 2)
        return tile->blocks * 0.88 * sqrt(fmin(1, bytes / (128 << 10)));
    return (tile->blocks < 4 ? 0.98 : 1) * pow(fmin(1, bytes / (8 << 10)), 0.1);
}

/* Threads that hold many points leave few warps to switch between, and spill unless they have
 * registers to spare. */
static double speed_of_threads(const fitter *self, const wf_sweep_tile *tile) {
    if (tile->held <= USUAL_HELD)
        return 1;
    bool is_tight = tile->blocks > blocks_that_fit(self, tile, ample_registers(self, tile));
    return pow((double)USUAL_HELD / tile->held, 0.12) * (is_tight ? 0.95 : 1);
}

/* Few lines in large tiles leave multiprocessors idle. */
static double speed_of_grid(const fitter *self, const wf_sweep_tile *tile) {
    double blocks = (double)self->variant->lines / tile->lines;
    return blocks > 0 && blocks < AMPLE_BLOCKS ? pow(blocks / AMPLE_BLOCKS, 0.6) : 1;
}

/* As a share of the best tile's. Registers and threads that hold no point slow a tile down. */
static double speed_of(const fitter *self, const wf_sweep_tile *tile) {
    int64_t threads = wf_max(LEAST_THREADS, wf_round_up(threads_of(tile), WF_WARP));
    double filled = (double)tile->lines * self->busy_points / (double)(threads * tile->held);
    return speed_of_rows(self, tile) * speed_of_blocks(self, tile) * speed_of_threads(self, tile) *
           speed_of_peer_stores(self, tile) * speed_of_grid(self, tile) * sqrt(filled);
}

static int least_held(const fitter *self) {
    int64_t held = wf_max(LEAST_HELD_BYTES / self->point_bytes,
                          wf_divide_up(self->points, WF_MOST_THREADS / 2));
    for (int i = 0; i < self->stage_count; i++)
        held = wf_max(held, self->stages[i].radix);
    while (share_line(self, (int)held).line_threads > WF_MOST_THREADS)
        held++;
    return (int)held;
}

static void add_stages(fitter *self, const wf_cuda_radices *radices, int64_t points) {
    for (int i = 0; i < radices->count; i++)
        self->stages[self->stage_count++] =
            (stage){radices->radix[i], (int)points / radices->radix[i]};
}

/* As kernels/odd_real.cuh does. */
static void pair_reals(fitter *self) {
    stage *last = &self->stages[self->stage_count - 1];
    for (stage *at = self->stages; at < last; at++)
        at->butterflies = at->butterflies / last->radix * (last->radix / 2 + 1);
    self->busy_points = last->butterflies * (last->radix / 2 + 1);
    last->butterflies = last->butterflies / 2 + 1;
}

static fitter fitter_for(const wf_sweep_variant *variant, int most_shared_bytes) {
    wf_kernel_stages own = wf_variant_stages(variant);
    fitter self = {.variant = variant,
                   .points = (int)wf_max(own.span, own.cycle_span),
                   .point_bytes = (int)wf_element_bytes(wf_type_of(variant->is_single, true)),
                   .most_shared_bytes = most_shared_bytes};
    self.busy_points = self.points;
    add_stages(&self, &own.smooth, own.span);
    if (own.prime_pairs) {
        self.stages[0].butterflies *= (int)wf_divide_up(self.stages[0].radix / 2, own.prime_pairs);
        self.stages[0].radix = 2 * own.prime_pairs;
        self.has_odd_start = true;
    }
    if (own.pairs_reals)
        pair_reals(&self);
    add_stages(&self, &own.forward, own.cycle_span);
    add_stages(&self, &own.backward, own.cycle_span);
    return self;
}

static int most_held(const fitter *self) {
    return (int)wf_max(MOST_HELD_BYTES / self->point_bytes, least_held(self) + 1);
}

/* Of equals, it takes the one with the most threads to a line, and then the fewest lines. */
wf_sweep_tile wf_choose_sweep_tile(const wf_sweep_variant *variant, int most_shared_bytes) {
    fitter self = fitter_for(variant, most_shared_bytes);
    int least_lines = variant->has_pointwise ? wf_pass_parts(&variant->pass) : 1;
    wf_sweep_tile best = with_lines(&self, share_line(&self, least_held(&self)), least_lines);
    best.blocks = (int)wf_max(1, best.blocks);
    for (int held = least_held(&self); held <= most_held(&self); held++) {
        wf_sweep_tile tile = with_lines(&self, share_line(&self, held), least_lines);
        for (; tile.blocks > 0; tile = with_lines(&self, tile, 2 * tile.lines))
            if (speed_of(&self, &tile) > speed_of(&self, &best))
                best = tile;
    }
    best.threads = threads_of(&best);
    return best;
}

/* Lines that lie side by side fill whole sectors, and the two parts of a line stay together. */
static int lines_within(const fitter *self, int most) {
    bool is_across = self->variant->from.is_across || self->variant->to.is_across;
    int unit = is_across ? BANK_BYTES / self->point_bytes : wf_pass_parts(&self->variant->pass);
    while (unit > most && unit > 1)
        unit /= 2;
    return most / unit * unit;
}

enum { MOST_CHOICES = 12 };

/* The tiles for a block of so many threads: of so many lines, or if that is 0 of as many as it has
 * threads for. Returns their number. */
static int fill_block(const fitter *self, int threads, int lines,
                      wf_sweep_tile tiles[MOST_CHOICES]) {
    int count = 0, tried = 0;
    for (int held = least_held(self); held <= most_held(self) && count < MOST_CHOICES; held++) {
        wf_sweep_tile tile = share_line(self, held);
        int most = threads / tile.line_threads;
        if (tile.line_threads == tried || most < wf_max(1, lines))
            continue;
        tried = tile.line_threads;
        tile.threads = threads;
        int taken = lines ? lines : lines_within(self, most);
        /* Across the lines, spare threads are whole warps that skip the stages. */
        if (self->variant->from.is_across && self->variant->to.is_across)
            tile.line_threads = threads / taken;
        tiles[count] = with_lines(self, tile, taken);
        count += tiles[count].blocks > 0;
    }
    return count;
}

/* Two passes take more of a multiprocessor's time than memory does, so it needs all the points that
 * it can hold, to have work while some of them are on their way. */
static double speed_of_shared_block(const fitter *self, const wf_sweep_tile *tile) {
    double bytes = (double)tile->blocks * tile->lines * self->points * self->point_bytes;
    return speed_of(self, tile) * pow(fmin(1, bytes / (128 << 10)), 0.25);
}

/* Gives both tiles the block that they share, and returns their mean speed. */
static double share_block(const fitter fitters[2], int least_bytes, wf_sweep_tile tiles[2]) {
    tiles[0].bytes = tiles[1].bytes =
        (int)wf_max(least_bytes, wf_max(tiles[0].bytes, tiles[1].bytes));
    tiles[0].blocks = tiles[1].blocks =
        (int)wf_min(choose_blocks(&fitters[0], &tiles[0]), choose_blocks(&fitters[1], &tiles[1]));
    return sqrt(speed_of_shared_block(&fitters[0], &tiles[0]) *
                speed_of_shared_block(&fitters[1], &tiles[1]));
}

double wf_choose_sweep_tiles(const wf_sweep_variant variants[2], const wf_block_needs *needs,
                             wf_sweep_tile tiles[2]) {
    fitter fitters[2] = {fitter_for(&variants[0], needs->most_bytes),
                         fitter_for(&variants[1], needs->most_bytes)};
    double best = 0;
    for (int threads = needs->least_threads; threads <= WF_MOST_THREADS; threads += WF_WARP) {
        wf_sweep_tile firsts[MOST_CHOICES], seconds[MOST_CHOICES];
        int first_count = fill_block(&fitters[0], threads, needs->lines[0], firsts);
        int second_count = fill_block(&fitters[1], threads, needs->lines[1], seconds);
        for (int i = 0; i < first_count * second_count; i++) {
            wf_sweep_tile tried[2] = {firsts[i / second_count], seconds[i % second_count]};
            double speed = share_block(fitters, needs->least_bytes, tried);
            /* Nothing runs while a lone block waits for its ticket and its slice. */
            speed *= !needs->lines[0] && tried->blocks == 1 ? 0.8 : 1;
            /* Of equals, more threads hide more of the waiting, as long as two blocks fit. */
            if (speed > best || (speed == best && best > 0 && tried->blocks == tiles->blocks)) {
                best = speed;
                memcpy(tiles, tried, sizeof tried);
            }
        }
    }
    return best;
}

wf_sweep_tile wf_sweep_tile_of(const wf_sweep_variant *variant, int lines, int most_shared_bytes) {
    fitter self = fitter_for(variant, most_shared_bytes);
    wf_sweep_tile tile = with_lines(&self, share_line(&self, least_held(&self)), lines);
    tile.threads = threads_of(&tile);
    return tile;
}
