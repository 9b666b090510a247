/* Keeps line maps on the GPU, fits the map kernel's tiles to the lines, and launches it. */
#include "cuda/cufft/mapper.h"

#include "core/sizes.h"
#include "cuda/cufft/slicing.h"
#include "geometry/copy_shape.h"
#include "platform/line_maps.h"

#include <stdlib.h>

enum {
    WARP_LOG2 = 5,
    BLOCK_LOG2 = 8,
    /* Between strided and contiguous lines a warp takes 8 lines by 4 elements, which fills whole
     * sectors on both sides. */
    TRANSPOSING_NEIGHBOURS_LOG2 = 3,
    /* At most one thread in so many is idle for the sake of a longer tile. */
    IDLE_SHARE = 8
};

_Static_assert(1 << BLOCK_LOG2 == WF_BLOCK_THREADS, "a tile has an element for each thread");
_Static_assert(WF_THREAD_LINES <= WF_BLOCK_THREADS / WF_WARP, "a thread finds each line of a tile");

struct wf_map_tables {
    wf_counted counted;
    wf_pass pass;
    wefft_direction direction;
    struct {
        wf_memory column, factor;
        int terms;
    } ends[2];
};

static wefft_status upload(wf_map_tables *tables, wf_device *device, wf_map_end end,
                           const wf_line_map *map) {
    int64_t count = map->rows * map->terms;
    tables->ends[end].terms = map->terms;
    WF_TRY(wf_device_add_table(device, map->column, count * (int64_t)sizeof *map->column,
                               &tables->ends[end].column));
    return wf_device_add_table(device, map->factor, count * (int64_t)sizeof *map->factor,
                               &tables->ends[end].factor);
}

static bool serves(const void *thing, const void *wanted) {
    const wf_map_tables *tables = thing, *model = wanted;
    const wf_pass *own = &tables->pass, *pass = &model->pass;
    return tables->direction == model->direction && own->length == pass->length &&
           own->kind == pass->kind && own->r2r_kind == pass->r2r_kind &&
           own->is_orthogonal == pass->is_orthogonal && own->points == pass->points &&
           own->modes == pass->modes && own->interleaves == pass->interleaves;
}

static wefft_status acquire_tables(wf_device *device, const wf_pass *pass,
                                   wefft_direction direction, wf_map_tables **tables) {
    wf_map_tables model = {.pass = *pass, .direction = direction};
    *tables = wf_counted_share(device->map_tables, serves, &model);
    if (*tables)
        return WEFFT_OK;
    *tables = malloc(sizeof **tables);
    if (!*tables)
        return wf_out_of_memory("the tables of a line");
    **tables = model;
    wf_counted_add(&device->map_tables, &(*tables)->counted);
    wf_line_maps maps = {0};
    wefft_status status = wf_line_maps_make(pass, direction, &maps);
    if (status == WEFFT_OK)
        status = upload(*tables, device, WF_BEFORE, &maps.before);
    if (status == WEFFT_OK)
        status = upload(*tables, device, WF_AFTER, &maps.after);
    wf_line_maps_free(&maps);
    return status;
}

static void release_tables(wf_device *device, wf_map_tables *tables) {
    if (!tables || !wf_counted_drop(&device->map_tables, &tables->counted))
        return;
    for (int end = WF_BEFORE; end <= WF_AFTER; end++) {
        wf_device_drop_table(device, &tables->ends[end].column);
        wf_device_drop_table(device, &tables->ends[end].factor);
    }
    free(tables);
}

wf_cuda_kernel wf_map_kernel(const wf_map_variant *variant) {
    wf_cuda_kernel kernel = {.source = &wf_map_source, .threads = WF_BLOCK_THREADS};
    snprintf(kernel.definitions, sizeof kernel.definitions,
             "-DFROM=%s -DTO=%s -DTO_WIDTH=%d -DTERMS=%d", wf_scalar_name(variant->from_type),
             wf_scalar_name(variant->to_type), 1 + wf_is_complex(variant->to_type), variant->terms);
    return kernel;
}

wefft_status wf_mapper_prepare(wf_mapper *mapper, wf_device *device, const wf_sweep *sweep,
                               wf_map_end end) {
    const wf_pass *pass = &sweep->passes[0];
    *mapper = (wf_mapper){.end = end, .scale = end == WF_AFTER ? sweep->scale : 1};
    WF_TRY(acquire_tables(device, pass, sweep->direction, &mapper->tables));
    wefft_type array = end == WF_BEFORE ? sweep->source_type : sweep->target_type;
    array = wf_type_of(wf_is_single(array), wf_is_complex(array) && wf_pass_parts(pass) == 1);
    wefft_type buffer = wf_working_type(sweep, WEFFT_C128);
    int terms = mapper->tables->ends[end].terms;
    mapper->variant = end == WF_BEFORE ? (wf_map_variant){array, buffer, terms}
                                       : (wf_map_variant){buffer, array, terms};
    wf_cuda_kernel kernel = wf_map_kernel(&mapper->variant);
    return wf_module_acquire(device, &kernel, &mapper->module);
}

void wf_mapper_free(wf_mapper *mapper, wf_device *device) {
    wf_module_release(mapper->module);
    release_tables(device, mapper->tables);
    *mapper = (wf_mapper){0};
}

/* How many lines lie between two elements of one. */
static int64_t neighbours(const wf_map_job *job, const long long *stride, int64_t step) {
    int64_t lines = 1;
    for (int loop = 0; loop < job->loops; loop++)
        lines *= stride[loop] < step ? job->count[loop] : 1;
    return lines;
}

/* A warp follows what is fastest in memory on both sides. A tile then takes as much of a line as
 * it can, since elements far apart have the same sources. */
static void choose_tile(wf_map_job *job) {
    int from_log2 = wf_log2_up(neighbours(job, job->from_stride, job->from_step));
    int to_log2 = wf_log2_up(neighbours(job, job->to_stride, job->to_step));
    int most_log2 = from_log2 > 0 && to_log2 > 0 ? WARP_LOG2 : TRANSPOSING_NEIGHBOURS_LOG2;
    job->neighbours_log2 = (int)wf_min(wf_max(from_log2, to_log2), most_log2);
    int least_log2 = BLOCK_LOG2 - WARP_LOG2; /* a tile has no more lines than threads */
    int64_t most_places = job->elements + job->elements / IDLE_SHARE;
    job->elements_log2 = BLOCK_LOG2 - job->neighbours_log2;
    while (job->elements_log2 > least_log2 &&
           wf_round_up(job->elements, (int64_t)1 << job->elements_log2) > most_places)
        job->elements_log2--;
    int64_t tile_lines = (int64_t)WF_THREAD_LINES << (BLOCK_LOG2 - job->elements_log2);
    job->line_tiles = (unsigned)wf_divide_up(job->elements, (int64_t)1 << job->elements_log2);
    job->tiles = job->line_tiles * (unsigned)wf_divide_up(job->lines, tile_lines);
}

wefft_status wf_map_queue_add(wf_map_queue *queue, const wf_strided_lines *from,
                              const wf_strided_lines *to) {
    wf_region common = wf_region_intersect(&from->view.region, &to->view.region);
    if (wf_region_volume(&common) == 0)
        return WEFFT_OK;
    const wf_map_variant *variant = &queue->mapper->variant;
    wf_copy_shape shape = wf_copy_shape_of(common.count, from->view.stride, to->view.stride);
    wf_map_job *job = &queue->arguments.jobs[queue->arguments.job_count++];
    *job = (wf_map_job){
        .from = from->first +
                wf_view_offset(&from->view, &common) * wf_scalar_bytes(variant->from_type),
        .to = to->first + wf_view_offset(&to->view, &common) * wf_scalar_bytes(variant->to_type),
        .from_step = from->step,
        .to_step = to->step,
        .lines = wf_region_volume(&common),
        .first_element = (unsigned)to->start,
        .elements = (unsigned)to->count,
        .loops = shape.loops,
    };
    for (int loop = 0; loop < shape.loops; loop++) {
        job->count[loop] = shape.count[loop];
        job->from_stride[loop] = shape.from_stride[loop];
        job->to_stride[loop] = shape.to_stride[loop];
    }
    choose_tile(job);
    return queue->arguments.job_count == WF_LAUNCH_MAP_JOBS ? wf_map_queue_flush(queue) : WEFFT_OK;
}

wefft_status wf_map_queue_flush(wf_map_queue *queue) {
    const wf_mapper *mapper = queue->mapper;
    wf_map_arguments *arguments = &queue->arguments;
    int64_t tiles = 0;
    for (unsigned i = 0; i < arguments->job_count; i++)
        tiles = wf_max(tiles, arguments->jobs[i].tiles);
    if (tiles == 0)
        return WEFFT_OK;
    arguments->column = mapper->tables->ends[mapper->end].column.address;
    arguments->factor = mapper->tables->ends[mapper->end].factor.address;
    arguments->scale = mapper->scale;
    arguments->from_width_log2 = wf_is_complex(mapper->variant.from_type);
    wefft_status status =
        wf_module_launch(mapper->module, queue->stream, tiles * arguments->job_count, 0, arguments);
    arguments->job_count = 0;
    return status;
}
