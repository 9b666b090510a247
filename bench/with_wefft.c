/* Wefft as a user would call it. Arrays are from malloc or cudaMalloc, unless the options promise
 * others. */
#include "contender.h"

#include "boxes.h"
#include "device.h"
#include "ranks.h"

#include <string.h>

static void measure_plan(entry *self, const wefft_plan *plan) {
    wefft_setup_time setup = wefft_plan_setup_time(plan);
    double most[] = {setup.total, setup.paging, (double)wefft_plan_workspace_bytes(plan),
                     (double)self->bytes[WEFFT_IN], (double)self->bytes[WEFFT_OUT]};
    MPI_Allreduce(MPI_IN_PLACE, most, 5, MPI_DOUBLE, MPI_MAX, self->comm);
    self->setup = (wefft_setup_time){.total = most[0], .paging = most[1]};
    self->workspace_arrays = most[2] / (most[3] > most[4] ? most[3] : most[4]);
}

static bool has_library_buffers(const entry *self) {
    return self->plans[0] && strstr(wefft_plan_options(self->plans[0]), "buffers=library");
}

static void allocate_arrays(entry *self, wefft_plan *plan, memory_kind memory) {
    self->memory = memory;
    for (int side = WEFFT_IN; side <= (self->problem.in_place ? WEFFT_IN : WEFFT_OUT); side++) {
        if (wefft_allocate(plan, self->bytes[side], &self->arrays[side]) != WEFFT_OK)
            give_up("allocating", wefft_error_message());
        self->arrays[WEFFT_OUT] = self->arrays[side];
    }
}

static void create_with(entry *self, const char *options, memory_kind host_memory) {
    wefft_box boxes[2];
    bool has_boxes = self->layout != BOXES_DEFAULT;
    if (has_boxes)
        lay_out_boxes(self, boxes);
    wefft_problem problem = self->problem;
    problem.options = options;
    problem.in = has_boxes ? &boxes[WEFFT_IN] : NULL;
    problem.out = has_boxes ? &boxes[WEFFT_OUT] : NULL;
    bool on_device = self->problem.platform == WEFFT_CUDA;
    const char *no_device = on_device ? device_open() : NULL;
    wefft_plan *plan = NULL;
    MPI_Barrier(self->comm);
    wefft_status status = wefft_plan_create(self->comm, &problem, &plan);
    self->plans[0] = plan;
    if (status != WEFFT_OK) {
        set_remark(self, status == WEFFT_UNSUPPORTED ? ENTRY_MISSING : ENTRY_FAILED, "%s",
                   wefft_error_message());
        return;
    }
    if (no_device)
        give_up("opening the GPU", no_device);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        self->boxes[side] = wefft_plan_box(plan, side);
        self->bytes[side] = wefft_plan_bytes(plan, side);
    }
    wefft_side larger = self->bytes[WEFFT_OUT] > self->bytes[WEFFT_IN];
    if (problem.in_place)
        self->bytes[!larger] = self->bytes[larger];
    if (has_library_buffers(self))
        allocate_arrays(self, plan, on_device ? MEMORY_DEVICE : host_memory);
    else if (!self->plans_only)
        take_arrays(self, on_device ? MEMORY_DEVICE : host_memory);
    measure_plan(self, plan);
    set_remark(self, ENTRY_READY, "%s", wefft_plan_options(plan));
}

static void create(entry *self) {
    create_with(self, self->problem.options, MEMORY_PLAIN);
}

/* On rank 0 alone, with the threaded peers' threads and arrays. */
static void create_threaded(entry *self) {
    char options[32];
    (void)snprintf(options, sizeof options, "threads=%d", ranks_on_node());
    create_with(self, options, MEMORY_THREADED);
}

static void run(entry *self, wefft_direction direction) {
    void *in = self->arrays[WEFFT_IN], *out = self->arrays[WEFFT_OUT];
    if (direction == WEFFT_FORWARD ? wefft_forward(self->plans[0], in, out)
                                   : wefft_backward(self->plans[0], out, in))
        give_up("running Wefft", wefft_error_message());
}

static void destroy(entry *self) {
    for (int side = WEFFT_IN; has_library_buffers(self) && side <= !self->problem.in_place; side++)
        wefft_free(self->arrays[side]);
    wefft_plan_destroy(self->plans[0]);
}

const contender wefft_contender = {
    .has_batches = true, .create = create, .run = run, .destroy = destroy};
const contender wefft_threads_contender = {
    .alone = true, .has_batches = true, .create = create_threaded, .run = run, .destroy = destroy};
