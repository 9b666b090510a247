/* MKL's DFTI on one rank, with a thread for each rank of its node. */
#include "mkl_common.h"

#include "loading.h"
#include "ranks.h"

typedef struct {
    int major, minor, update, patch;
    const char *status, *build, *processor, *platform;
} mkl_version;

static struct {
    long (*DftiCreateDescriptor)(void **descriptor, int precision, int domain, long ndim, ...);
    long (*DftiSetValue)(void *descriptor, int parameter, ...);
    long (*DftiCommitDescriptor)(void *descriptor);
    long (*DftiComputeForward)(void *descriptor, void *from, ...);
    long (*DftiComputeBackward)(void *descriptor, void *from, ...);
    long (*DftiFreeDescriptor)(void **descriptor);
    char *(*DftiErrorMessage)(long status);
    void (*MKL_Get_Version)(mkl_version *version);
    void (*MKL_Set_Dynamic)(int allowed);
    void (*MKL_Set_Num_Threads)(int threads);
    int (*MKL_Get_Max_Threads)(void);
} mkl;

static bool load(void) {
    void *library = open_mkl();
    return library && LOAD_FUNCTION(mkl, library, DftiCreateDescriptor) &&
           LOAD_FUNCTION(mkl, library, DftiSetValue) &&
           LOAD_FUNCTION(mkl, library, DftiCommitDescriptor) &&
           LOAD_FUNCTION(mkl, library, DftiComputeForward) &&
           LOAD_FUNCTION(mkl, library, DftiComputeBackward) &&
           LOAD_FUNCTION(mkl, library, DftiFreeDescriptor) &&
           LOAD_FUNCTION(mkl, library, DftiErrorMessage) &&
           LOAD_FUNCTION(mkl, library, MKL_Get_Version) &&
           LOAD_FUNCTION(mkl, library, MKL_Set_Dynamic) &&
           LOAD_FUNCTION(mkl, library, MKL_Set_Num_Threads) &&
           LOAD_FUNCTION(mkl, library, MKL_Get_Max_Threads);
}

static long create_descriptor(entry *self) {
    mkl_problem asked = describe_to_mkl(self);
    long ndim = self->problem.ndim;
    return ndim == 1 ? mkl.DftiCreateDescriptor(&self->plans[0], asked.precision, asked.domain,
                                                ndim, asked.shape[0])
                     : mkl.DftiCreateDescriptor(&self->plans[0], asked.precision, asked.domain,
                                                ndim, asked.shape);
}

static long configure_descriptor(const entry *self) {
    void *descriptor = self->plans[0];
    bool in_place = self->problem.in_place;
    long status = mkl.DftiSetValue(descriptor, DFTI_PLACEMENT, describe_to_mkl(self).placement);
    if (!status && !in_place)
        status = mkl.DftiSetValue(descriptor, DFTI_DESTROY_INPUT, DFTI_ALLOW);
    if (!status && has_real_input(self))
        status = mkl.DftiSetValue(descriptor, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT && !status; side++) {
        long strides[WEFFT_MAX_DIMS + 1] = {0}; /* after an offset */
        for (int d = 0; d < self->problem.ndim; d++)
            strides[d + 1] = self->boxes[side].stride[d];
        status = mkl.DftiSetValue(descriptor,
                                  side == WEFFT_IN ? DFTI_FWD_STRIDES : DFTI_BWD_STRIDES, strides);
    }
    return status ? status : mkl.DftiCommitDescriptor(descriptor);
}

static void create(entry *self) {
    if (!load()) {
        set_remark(self, ENTRY_MISSING, "%s", dlerror());
        return;
    }
    /* Left to itself, MKL takes no more threads than it believes there are physical cores. */
    mkl.MKL_Set_Dynamic(false);
    mkl.MKL_Set_Num_Threads(ranks_on_node());
    lay_out_whole_arrays(self);
    take_arrays(self, MEMORY_THREADED);
    long status = create_descriptor(self);
    if (!status)
        status = configure_descriptor(self);
    mkl_version version = {0};
    mkl.MKL_Get_Version(&version);
    if (status)
        set_remark(self, ENTRY_MISSING, "MKL has no plan: %s", mkl.DftiErrorMessage(status));
    else
        set_remark(self, ENTRY_READY, "MKL %d.%d threads=%d, %s", version.major, version.update,
                   mkl.MKL_Get_Max_Threads(), version.processor);
}

/* The cluster FFT shares MKL's count of threads. In place, MKL ignores the second array. */
static void run(entry *self, wefft_direction direction) {
    void *in = self->arrays[WEFFT_IN], *out = self->arrays[WEFFT_OUT];
    mkl.MKL_Set_Num_Threads(ranks_on_node());
    long status = direction == WEFFT_FORWARD ? mkl.DftiComputeForward(self->plans[0], in, out)
                                             : mkl.DftiComputeBackward(self->plans[0], out, in);
    if (status)
        give_up("running MKL", mkl.DftiErrorMessage(status));
}

static void destroy(entry *self) {
    if (self->plans[0])
        mkl.DftiFreeDescriptor(&self->plans[0]);
}

const contender mkl_contender = {
    .alone = true, .is_peer = true, .create = create, .run = run, .destroy = destroy};
