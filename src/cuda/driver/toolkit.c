/* Matches NVRTC and cuFFT to the driver and the GPUs. The headers of the build play no part. */
#include "cuda/driver/toolkit.h"

enum { OLDEST_OF_CUDA_13 = 75, FIRST_CUFFT_OF_CUDA_13 = 12000, MOST_ARCHITECTURES = 128 };

/* The versions below are written as the driver's is: 12040 for CUDA 12.4. */
static int major_of(int version) {
    return version / 1000;
}

static int minor_of(int version) {
    return version % 1000 / 10;
}

static int driver_version(void) {
    int version = 0;
    wf_cuda.cuDriverGetVersion(&version);
    return version;
}

static int nvrtc_version(void) {
    int major = 0, minor = 0;
    wf_cuda.nvrtcVersion(&major, &minor);
    return 1000 * major + 10 * minor;
}

static wefft_status find_architecture(CUdevice ordinal, int *architecture) {
    int major = 0, minor = 0;
    WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                     ordinal));
    WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                     ordinal));
    *architecture = 10 * major + minor;
    return WEFFT_OK;
}

static int count_gpus(void) {
    int count = 0;
    wf_cuda.cuDeviceGetCount(&count);
    return count;
}

/* ---- Loading ---- */

static bool has_gpu_that_cuda_13_lacks(void) {
    for (int index = 0; index < count_gpus(); index++) {
        CUdevice ordinal = 0;
        int architecture = 0;
        if (wf_cuda.cuDeviceGet(&ordinal, index) == CUDA_SUCCESS &&
            find_architecture(ordinal, &architecture) == WEFFT_OK &&
            architecture < OLDEST_OF_CUDA_13)
            return true;
    }
    return false;
}

/* A driver runs the code of its own major version and of earlier ones. */
static wefft_status load_best(wefft_status (*load)(int cuda_major)) {
    int driver = driver_version();
    if (major_of(driver) < 13)
        return load(12) == WEFFT_OK
                   ? WEFFT_OK
                   : wf_fail(WEFFT_UNSUPPORTED, "%s; a driver for CUDA %d.%d needs CUDA 12",
                             wefft_error_message(), major_of(driver), minor_of(driver));
    bool prefers_12 = has_gpu_that_cuda_13_lacks();
    if (load(prefers_12 ? 12 : 13) == WEFFT_OK)
        return WEFFT_OK;
    char first[WF_MESSAGE_SIZE];
    snprintf(first, sizeof first, "%s", wefft_error_message());
    if (load(prefers_12 ? 13 : 12) == WEFFT_OK)
        return WEFFT_OK;
    return wf_fail(WEFFT_UNSUPPORTED, "%s; %s", first, wefft_error_message());
}

static wefft_status load_libraries(void) {
    WF_TRY(wf_load_driver());
    if (load_best(wf_load_nvrtc) != WEFFT_OK || load_best(wf_load_cufft) != WEFFT_OK)
        return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s", wefft_error_message());
    return WEFFT_OK;
}

static wefft_status find_usable_gpu(void) {
    if (count_gpus() == 0)
        return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: the NVIDIA driver sees none");
    for (int index = 0; index < count_gpus(); index++) {
        CUdevice ordinal = 0;
        wf_target target;
        if (WF_DRIVER(cuDeviceGet, &ordinal, index) == WEFFT_OK &&
            wf_choose_target(ordinal, &target) == WEFFT_OK)
            return WEFFT_OK;
    }
    return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s", wefft_error_message());
}

wefft_status wf_load_toolkit(void) {
    WF_TRY(load_libraries());
    return find_usable_gpu();
}

wefft_status wf_probe_driver(wefft_platform platform) {
    (void)platform;
    return wf_load_toolkit();
}

/* ---- Targets ---- */

/* The newest that NVRTC knows, up to `architecture`; 0 if it knows none so old. */
static wefft_status find_known_architecture(int architecture, int *known) {
    int all[MOST_ARCHITECTURES], count = 0;
    WF_TRY(WF_NVRTC(nvrtcGetNumSupportedArchs, &count));
    if (count > MOST_ARCHITECTURES)
        return wf_fail(WEFFT_UNSUPPORTED, "NVRTC lists %d architectures", count);
    WF_TRY(WF_NVRTC(nvrtcGetSupportedArchs, all));
    *known = 0;
    for (int i = 0; i < count; i++)
        if (all[i] <= architecture && all[i] > *known)
            *known = all[i];
    return WEFFT_OK;
}

wefft_status wf_choose_target(CUdevice ordinal, wf_target *target) {
    int architecture = 0, known = 0, cufft = 0;
    int nvrtc = nvrtc_version(), driver = driver_version();
    WF_TRY(find_architecture(ordinal, &architecture));
    WF_TRY(find_known_architecture(architecture, &known));
    WF_TRY(WF_CUFFT(cufftGetVersion, &cufft));
    if (!known || (architecture < OLDEST_OF_CUDA_13 && cufft >= FIRST_CUFFT_OF_CUDA_13))
        return wf_fail(WEFFT_UNSUPPORTED,
                       "a GPU of sm_%d needs CUDA 12, but only the %s of CUDA 13 was found",
                       architecture, known ? "cuFFT" : "NVRTC");
    *target = (wf_target){known, known != architecture};
    if (target->is_ptx && nvrtc > driver)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "NVRTC %d.%d does not know sm_%d, and its PTX needs a driver for CUDA %d.%d",
                       major_of(nvrtc), minor_of(nvrtc), architecture, major_of(nvrtc),
                       minor_of(nvrtc));
    return WEFFT_OK;
}

/* ---- Describing ---- */

/* Ends no line. */
static wefft_status describe_gpu(FILE *file, int index) {
    CUdevice ordinal = 0;
    char name[128];
    size_t bytes = 0;
    int architecture = 0;
    WF_TRY(WF_DRIVER(cuDeviceGet, &ordinal, index));
    WF_TRY(WF_DRIVER(cuDeviceGetName, name, sizeof name, ordinal));
    WF_TRY(WF_DRIVER(cuDeviceTotalMem, &bytes, ordinal));
    WF_TRY(find_architecture(ordinal, &architecture));
    fprintf(file, " %s, sm_%d, %zu MiB", name, architecture, bytes >> 20);
    wf_target target;
    WF_TRY(wf_choose_target(ordinal, &target));
    if (target.is_ptx)
        fprintf(file, ", through PTX for compute_%d", target.architecture);
    return WEFFT_OK;
}

bool wf_describe_toolkit(FILE *file) {
    if (load_libraries() != WEFFT_OK) {
        fprintf(file, "CUDA: %s\n", wefft_error_message());
        return false;
    }
    int driver = driver_version(), nvrtc = nvrtc_version();
    fprintf(file, "CUDA: driver %d.%d, NVRTC %d.%d\n", major_of(driver), minor_of(driver),
            major_of(nvrtc), minor_of(nvrtc));
    for (int index = 0; index < count_gpus(); index++) {
        fprintf(file, "GPU %d:", index);
        if (describe_gpu(file, index) != WEFFT_OK)
            fprintf(file, " (%s)", wefft_error_message());
        fputc('\n', file);
    }
    return find_usable_gpu() == WEFFT_OK;
}
