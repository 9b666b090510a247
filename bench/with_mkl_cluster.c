/* MKL's cluster FFT on all ranks, with a workspace. The spectrum of several axes stays transposed:
 * it is cut along axis 1, and axis 0 is the fastest. */
#include "mkl_common.h"

#include "loading.h"
#include "ranks.h"

enum {
    CDFT_LOCAL_SIZE = 1000,
    CDFT_LOCAL_X_START = 1001,
    CDFT_LOCAL_NX = 1002,
    CDFT_WORKSPACE = 1004,
    CDFT_LOCAL_OUT_X_START = 1005,
    CDFT_LOCAL_OUT_NX = 1006
};

static struct {
    long (*DftiCreateDescriptorDM)(MPI_Comm comm, void **descriptor, int precision, int domain,
                                   long ndim, ...);
    long (*DftiGetValueDM)(void *descriptor, int parameter, ...);
    long (*DftiSetValueDM)(void *descriptor, int parameter, ...);
    long (*DftiCommitDescriptorDM)(void *descriptor);
    long (*DftiComputeForwardDM)(void *descriptor, void *from, ...);
    long (*DftiComputeBackwardDM)(void *descriptor, void *from, ...);
    long (*DftiFreeDescriptorDM)(void **descriptor);
    void (*MKL_Set_Num_Threads)(int threads);
} mkl;

static bool load(void) {
    void *library = open_mkl();
    return library && LOAD_FUNCTION(mkl, library, DftiCreateDescriptorDM) &&
           LOAD_FUNCTION(mkl, library, DftiGetValueDM) &&
           LOAD_FUNCTION(mkl, library, DftiSetValueDM) &&
           LOAD_FUNCTION(mkl, library, DftiCommitDescriptorDM) &&
           LOAD_FUNCTION(mkl, library, DftiComputeForwardDM) &&
           LOAD_FUNCTION(mkl, library, DftiComputeBackwardDM) &&
           LOAD_FUNCTION(mkl, library, DftiFreeDescriptorDM) &&
           LOAD_FUNCTION(mkl, library, MKL_Set_Num_Threads);
}

static long value_of(const entry *self, int parameter) {
    long value = 0;
    if (mkl.DftiGetValueDM(self->plans[0], parameter, &value))
        give_up("asking MKL for its layout", "it failed");
    return value;
}

static void lay_out_slabs(entry *self) {
    int ndim = self->problem.ndim, cut = ndim > 1;
    lay_out_whole_arrays(self);
    wefft_box *in = &self->boxes[WEFFT_IN], *out = &self->boxes[WEFFT_OUT];
    if (has_real_input(self))
        lay_out_rows(in, ndim, 2 * out->count[ndim - 1]);
    in->start[0] = value_of(self, CDFT_LOCAL_X_START);
    in->count[0] = value_of(self, CDFT_LOCAL_NX);
    out->start[cut] = value_of(self, CDFT_LOCAL_OUT_X_START);
    out->count[cut] = value_of(self, CDFT_LOCAL_OUT_NX);
    for (int d = 1; d < ndim; d++)
        out->stride[d] *= out->count[0];
    out->stride[0] = 1;
    self->bytes[WEFFT_IN] = self->bytes[WEFFT_OUT] =
        (size_t)value_of(self, CDFT_LOCAL_SIZE) * bytes_per_element(self, WEFFT_OUT);
}

static long make_plan(entry *self) {
    mkl_problem asked = describe_to_mkl(self);
    long ndim = self->problem.ndim;
    long status = ndim == 1
                      ? mkl.DftiCreateDescriptorDM(self->comm, &self->plans[0], asked.precision,
                                                   asked.domain, ndim, asked.shape[0])
                      : mkl.DftiCreateDescriptorDM(self->comm, &self->plans[0], asked.precision,
                                                   asked.domain, ndim, asked.shape);
    if (!status)
        status = mkl.DftiSetValueDM(self->plans[0], DFTI_PLACEMENT, asked.placement);
    if (!status && ndim > 1)
        status = mkl.DftiSetValueDM(self->plans[0], DFTI_TRANSPOSE, DFTI_ALLOW);
    if (status)
        return status;
    lay_out_slabs(self);
    take_arrays(self, MEMORY_ALIGNED);
    status = mkl.DftiSetValueDM(self->plans[0], CDFT_WORKSPACE,
                                lend_array(MEMORY_ALIGNED, ROLE_WORK, self->bytes[WEFFT_OUT]));
    return status ? status : mkl.DftiCommitDescriptorDM(self->plans[0]);
}

static void create(entry *self) {
    if (!load()) {
        set_remark(self, ENTRY_MISSING, "%s", dlerror());
        return;
    }
    if (has_real_input(self) && self->problem.ndim == 1) {
        set_remark(self, ENTRY_MISSING, "it packs the spectrum of a real line");
        return;
    }
    mkl.MKL_Set_Num_Threads(1);
    long status = make_plan(self);
    if (status)
        set_remark(self, ENTRY_MISSING, "MKL has no plan: its error %ld", status);
    else
        set_remark(self, ENTRY_READY, "threads=1");
}

/* The threaded contender shares MKL's count of threads. In place, MKL ignores the second array. */
static void run(entry *self, wefft_direction direction) {
    void *in = self->arrays[WEFFT_IN], *out = self->arrays[WEFFT_OUT];
    mkl.MKL_Set_Num_Threads(1);
    if (direction == WEFFT_FORWARD ? mkl.DftiComputeForwardDM(self->plans[0], in, out)
                                   : mkl.DftiComputeBackwardDM(self->plans[0], out, in))
        give_up("running MKL's cluster FFT", "it failed");
}

static void destroy(entry *self) {
    if (self->plans[0])
        mkl.DftiFreeDescriptorDM(&self->plans[0]);
}

const contender mkl_cluster_contender = {
    .is_peer = true, .create = create, .run = run, .destroy = destroy};
