/* Words the definitions of a sweep's kernel: those of its passes, their layouts and their tiles. */
#include "cuda/builtin/sweep_kernel.h"

#include "core/text.h"
#include "cuda/copy/tiles.h"

#include <ctype.h>
#include <string.h>

void wf_define_layout(const wf_sweep_variant *variant, const wf_sweep_tile *tile, char *text) {
    wf_append(text, WF_DEFINITIONS_SIZE,
              " -DFROM=%s -DTO=%s -DFROM_ACROSS=%d -DTO_ACROSS=%d -DFACTOR_ACROSS=%d "
              "-DFROM_PAIRS=%d -DTO_PAIRS=%d -DFROM_ROWS=%d -DTO_ROWS=%d",
              wf_scalar_name(variant->from_type), wf_scalar_name(variant->to_type),
              variant->from.is_across, variant->to.is_across, variant->factor.is_across,
              variant->from.has_pairs, variant->to.has_pairs, variant->from.has_rows,
              variant->to.has_rows);
    wf_append(text, WF_DEFINITIONS_SIZE,
              " -DLOOPS=%d -DINDEX=%s -DSEGMENTS=%d -DLINES=%d -DLINE_THREADS=%d -DPITCH=%d "
              "-DPADDING=%d -DBLOCKS=%d",
              variant->loops, variant->is_wide ? "Wide" : "unsigned", variant->segments,
              tile->lines, tile->line_threads, tile->pitch, tile->padding, tile->blocks);
    wf_append(text, WF_DEFINITIONS_SIZE,
              " -DFROM_STEP=%d -DTO_STEP=%d -DFROM_COALESCES=%d -DTO_COALESCES=%d",
              variant->from.step, variant->to.step,
              wf_coalesces_lines(variant, variant->from, tile),
              wf_coalesces_lines(variant, variant->to, tile));
}

wf_cuda_kernel wf_sweep_kernel(const wf_sweep_variant *variant, int most_shared_bytes,
                               int *block_lines) {
    wf_sweep_tile tile = wf_choose_sweep_tile(variant, most_shared_bytes);
    wf_cuda_kernel kernel = {.source = &wf_sweep_source,
                             .threads = tile.threads,
                             .shared_bytes = tile.bytes,
                             .starts_early = true};
    wf_define_pass(variant, kernel.definitions);
    wf_define_layout(variant, &tile, kernel.definitions);
    *block_lines = tile.lines;
    return kernel;
}

/* Whether each warp has contiguous lines of its own, and so need not wait for the others. */
static bool warps_keep_lines(const wf_sweep_variant *pass, const wf_sweep_tile *tile) {
    return !pass->from.is_across && !pass->to.is_across &&
           !wf_coalesces_lines(pass, pass->from, tile) &&
           !wf_coalesces_lines(pass, pass->to, tile) &&
           WF_WARP % (tile->line_threads * wf_pass_parts(&pass->pass)) == 0;
}

/* Those of one pass of the plane kernel. */
static void define_plane_pass(wf_sweep_variant pass, int index, const wf_plane_variant *plane,
                              char *text) {
    wf_end_memory middle = plane->is_shared ? WF_SHARED_MEMORY : WF_L2_MEMORY;
    wf_end_memory outer = plane->streams ? WF_STREAMED_MEMORY : WF_CACHED_MEMORY;
    wf_line_access *access = index ? &pass.from : &pass.to;
    access->is_dense &= !plane->is_shared && !plane->has_column_aside;
    if (plane->is_shared)
        access->has_pairs =
            wf_is_complex(index ? pass.from_type : pass.to_type) && !pass.pass.r2r_kind;
    wf_define_pass(&pass, text);
    wf_define_layout(&pass, &plane->tiles[index], text);
    wf_append(text, WF_DEFINITIONS_SIZE, " -DFROM_MEMORY=%d -DTO_MEMORY=%d -DTHREADS=%dU",
              (int)(index ? middle : outer), (int)(index ? outer : middle), plane->tiles->threads);
    if (!plane->is_shared && warps_keep_lines(&pass, &plane->tiles[index]))
        wf_append(text, WF_DEFINITIONS_SIZE, " -DKEEPS_LINES=1");
    if (plane->has_column_aside)
        wf_append(text, WF_DEFINITIONS_SIZE, index ? " -DFROM_ASIDE=1" : " -DTO_ASIDE=1");
    if (plane->is_shared)
        wf_append(text, WF_DEFINITIONS_SIZE,
                  " -DPLANE_LINES=%d -DPLANE_STRIDE=%d -DLINE_STRIDE=%d -DELEMENT_STRIDE=%d",
                  plane->plane_lines[index], plane->plane_stride, plane->axis_stride[!index],
                  plane->axis_stride[index]);
}

/* Makes the definitions among `words` into the one that plane.cu calls `name`. */
static void declare(const char *name, char *words, char *text) {
    wf_append(text, WF_DEFINITIONS_SIZE, " -D%s=", name);
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *value = strchr(word, '=');
        *value++ = '\0';
        if (strncmp(word, "-D", 2) == 0 && strcmp(word, "-DSCALAR") != 0 &&
            strcmp(word, "-DBLOCKS") != 0)
            wf_append(text, WF_DEFINITIONS_SIZE, "%s(%s,%s)",
                      isalpha((unsigned char)*value) ? "TYPE" : "NUMBER", word + 2, value);
    }
}

wf_cuda_kernel wf_plane_kernel(const wf_sweep_variant passes[2], const wf_plane_variant *plane) {
    const wf_sweep_tile *tile = plane->tiles;
    wf_cuda_kernel kernel = {.source = &wf_plane_source,
                             .threads = tile->threads,
                             .shared_bytes = tile->bytes,
                             .starts_early = true};
    wf_append(kernel.definitions, WF_DEFINITIONS_SIZE,
              "--fmad=false -DSCALAR=%s -DBLOCKS=%d -DBLOCK_THREADS=%d -DMOST_SEGMENTS=%d",
              wf_scalar_name(wf_type_of(passes->is_single, false)), tile->blocks, tile->threads,
              passes[1].segments);
    for (int i = 0; i < 2; i++) {
        char words[WF_DEFINITIONS_SIZE] = "";
        define_plane_pass(passes[i], i, plane, words);
        declare(i ? "SECOND" : "FIRST", words, kernel.definitions);
    }
    return kernel;
}
