/* The CUDA driver, NVRTC and cuFFT, as tables of functions that are loaded on first use. */
#ifndef WF_CUDA_DRIVER_LIBRARIES_H
#define WF_CUDA_DRIVER_LIBRARIES_H

#include "core/error.h"
#include "cuda/driver/toolkit_api.h"

/* Later headers rename this one to a symbol that drivers have only from CUDA 12.8 on. */
#undef cuEventElapsedTime
/* NOLINTNEXTLINE(readability-redundant-declaration, readability-named-parameter) */
CUresult cuEventElapsedTime(float *, CUevent, CUevent);

/* cuda.h renames functions by macro, cuMemAlloc to cuMemAlloc_v2. The members, their types and the
 * symbols that are looked up all pass through those macros, so they agree with each other. Each
 * symbol must be one that the driver of CUDA 12.0 has, whichever headers name it. */
#define WF_DRIVER_FUNCTIONS(F)                                                                     \
    F(cuInit)                                                                                      \
    F(cuGetErrorString)                                                                            \
    F(cuDriverGetVersion)                                                                          \
    F(cuDeviceGet)                                                                                 \
    F(cuDeviceGetAttribute)                                                                        \
    F(cuDeviceGetCount)                                                                            \
    F(cuDeviceGetP2PAttribute)                                                                     \
    F(cuDeviceGetName)                                                                             \
    F(cuDeviceTotalMem)                                                                            \
    F(cuDevicePrimaryCtxRetain)                                                                    \
    F(cuCtxGetCurrent)                                                                             \
    F(cuCtxSetCurrent)                                                                             \
    F(cuCtxPushCurrent)                                                                            \
    F(cuCtxPopCurrent)                                                                             \
    F(cuCtxGetDevice)                                                                              \
    F(cuCtxSynchronize)                                                                            \
    F(cuMemAlloc)                                                                                  \
    F(cuMemFree)                                                                                   \
    F(cuMemAllocHost)                                                                              \
    F(cuMemFreeHost)                                                                               \
    F(cuMemHostRegister)                                                                           \
    F(cuMemHostUnregister)                                                                         \
    F(cuMemHostGetDevicePointer)                                                                   \
    F(cuMemcpyAsync)                                                                               \
    F(cuPointerGetAttributes)                                                                      \
    F(cuStreamCreate)                                                                              \
    F(cuStreamCreateWithPriority)                                                                  \
    F(cuStreamDestroy)                                                                             \
    F(cuStreamIsCapturing)                                                                         \
    F(cuStreamSynchronize)                                                                         \
    F(cuStreamWaitEvent)                                                                           \
    F(cuStreamWaitValue32)                                                                         \
    F(cuStreamWriteValue32)                                                                        \
    F(cuEventCreate)                                                                               \
    F(cuEventDestroy)                                                                              \
    F(cuEventElapsedTime)                                                                          \
    F(cuEventQuery)                                                                                \
    F(cuEventRecord)                                                                               \
    F(cuEventSynchronize)                                                                          \
    F(cuIpcGetMemHandle)                                                                           \
    F(cuIpcOpenMemHandle)                                                                          \
    F(cuIpcCloseMemHandle)                                                                         \
    F(cuModuleLoadData)                                                                            \
    F(cuModuleGetFunction)                                                                         \
    F(cuModuleUnload)                                                                              \
    F(cuFuncSetAttribute)                                                                          \
    F(cuGraphCreate)                                                                               \
    F(cuGraphAddKernelNode)                                                                        \
    F(cuGraphInstantiateWithFlags)                                                                 \
    F(cuGraphLaunch)                                                                               \
    F(cuGraphExecDestroy)                                                                          \
    F(cuGraphDestroy)                                                                              \
    F(cuLaunchKernel)

#define WF_NVRTC_FUNCTIONS(F)                                                                      \
    F(nvrtcVersion)                                                                                \
    F(nvrtcGetNumSupportedArchs)                                                                   \
    F(nvrtcGetSupportedArchs)                                                                      \
    F(nvrtcGetErrorString)                                                                         \
    F(nvrtcCreateProgram)                                                                          \
    F(nvrtcDestroyProgram)                                                                         \
    F(nvrtcCompileProgram)                                                                         \
    F(nvrtcGetProgramLogSize)                                                                      \
    F(nvrtcGetProgramLog)                                                                          \
    F(nvrtcGetPTXSize)                                                                             \
    F(nvrtcGetPTX)                                                                                 \
    F(nvrtcGetCUBINSize)                                                                           \
    F(nvrtcGetCUBIN)

#define WF_CUFFT_FUNCTIONS(F)                                                                      \
    F(cufftGetVersion)                                                                             \
    F(cufftCreate)                                                                                 \
    F(cufftDestroy)                                                                                \
    F(cufftSetAutoAllocation)                                                                      \
    F(cufftMakePlanMany64)                                                                         \
    F(cufftSetStream)                                                                              \
    F(cufftSetWorkArea)                                                                            \
    F(cufftExecC2C)                                                                                \
    F(cufftExecR2C)                                                                                \
    F(cufftExecC2R)                                                                                \
    F(cufftExecZ2Z)                                                                                \
    F(cufftExecD2Z)                                                                                \
    F(cufftExecZ2D)

/* CUgraphEdgeData and two of its values, which the headers have only from CUDA 12.3 on. */
typedef struct {
    unsigned char from_port, to_port, type, reserved[5];
} wf_graph_edge;
enum { WF_PROGRAMMATIC_PORT = 1, WF_PROGRAMMATIC_EDGE = 1 };

#define WF_FUNCTION_MEMBER(name) __typeof__(name) *(name);

typedef struct {
    WF_DRIVER_FUNCTIONS(WF_FUNCTION_MEMBER)
    WF_NVRTC_FUNCTIONS(WF_FUNCTION_MEMBER)
    WF_CUFFT_FUNCTIONS(WF_FUNCTION_MEMBER)
    /* cuGraphAddDependencies_v2; NULL if the driver is older than that. */
    CUresult (*add_graph_edges)(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                const wf_graph_edge *edges, size_t count);
} wf_cuda_functions;

extern wf_cuda_functions wf_cuda;

/* Each fills in its part of wf_cuda, for good, or gives WEFFT_UNSUPPORTED. Loading the driver also
 * starts it, and fails where there is no GPU. `cuda_major` is 12 or 13; the first that loads stays.
 */
wefft_status wf_load_driver(void);
wefft_status wf_load_nvrtc(int cuda_major);
wefft_status wf_load_cufft(int cuda_major);

/* Whether the process was forked after the driver had started. CUDA does not survive that, so all
 * calls of the driver and of cuFFT then fail without reaching them. */
bool wf_is_forked_from_cuda(void);

/* The probe of a transport that needs only a GPU that the platform can use. */
wefft_status wf_probe_driver(wefft_platform platform);

/* Turn the result of the function `call` into a status and a message. */
wefft_status wf_driver_status(CUresult result, const char *call);
wefft_status wf_nvrtc_status(nvrtcResult result, const char *call);
wefft_status wf_cufft_status(cufftResult result, const char *call);

/* Call a function, and evaluate to a status. */
#define WF_DRIVER(function, ...) wf_driver_status(wf_cuda.function(__VA_ARGS__), #function)
#define WF_NVRTC(function, ...) wf_nvrtc_status(wf_cuda.function(__VA_ARGS__), #function)
#define WF_CUFFT(function, ...) wf_cufft_status(wf_cuda.function(__VA_ARGS__), #function)

/* Whether the work before the event is complete. A failure says yes. */
static inline wefft_status wf_cuda_event_test(CUevent event, bool *is_passed) {
    CUresult result = wf_cuda.cuEventQuery(event);
    *is_passed = result != CUDA_ERROR_NOT_READY;
    return *is_passed ? wf_driver_status(result, "cuEventQuery") : WEFFT_OK;
}

/* The driver spells addresses as integers. */
static inline CUdeviceptr wf_device_pointer(const void *address) {
    return (CUdeviceptr)(uintptr_t)address;
}

static inline void *wf_device_address(CUdeviceptr pointer) {
    return (void *)(uintptr_t)pointer; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
