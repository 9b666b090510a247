/* The calls of NVRTC and cuFFT that Wefft makes. pip builds the package with cuda.h alone, since
 * the other two headers come only in wheels of 300 MB. Every build that has them checks this file.
 */
#ifndef WF_CUDA_DRIVER_TOOLKIT_API_H
#define WF_CUDA_DRIVER_TOOLKIT_API_H

#include <cuda.h>

#define WF_NVRTC_RESULTS(F) F(NVRTC_SUCCESS, 0) F(NVRTC_ERROR_OUT_OF_MEMORY, 1)
#define WF_CUFFT_RESULTS(F)                                                                        \
    F(CUFFT_SUCCESS, 0) F(CUFFT_ALLOC_FAILED, 2) F(CUFFT_INVALID_SIZE, 8) F(CUFFT_NOT_SUPPORTED, 16)
#define WF_CUFFT_TYPES(F)                                                                          \
    F(CUFFT_C2C, 0x29)                                                                             \
    F(CUFFT_R2C, 0x2a)                                                                             \
    F(CUFFT_C2R, 0x2c)                                                                             \
    F(CUFFT_Z2Z, 0x69)                                                                             \
    F(CUFFT_D2Z, 0x6a)                                                                             \
    F(CUFFT_Z2D, 0x6c)
#define WF_CUFFT_SIGNS(F) F(CUFFT_FORWARD, -1) F(CUFFT_INVERSE, 1)

#if __has_include(<cufft.h>) && __has_include(<nvrtc.h>)
#include <cufft.h>
#include <nvrtc.h>

#define WF_CHECK_CONSTANT(name, value) _Static_assert((name) == (value), #name);
WF_NVRTC_RESULTS(WF_CHECK_CONSTANT)
WF_CUFFT_RESULTS(WF_CHECK_CONSTANT)
WF_CUFFT_TYPES(WF_CHECK_CONSTANT)
WF_CUFFT_SIGNS(WF_CHECK_CONSTANT)
#else
#define WF_CONSTANT(name, value) name = (value),
typedef enum { WF_NVRTC_RESULTS(WF_CONSTANT) } nvrtcResult;
typedef enum { WF_CUFFT_RESULTS(WF_CONSTANT) } cufftResult;
typedef enum { WF_CUFFT_TYPES(WF_CONSTANT) } cufftType;
enum { WF_CUFFT_SIGNS(WF_CONSTANT) };
typedef struct wf_nvrtc_program *nvrtcProgram;
typedef struct wf_cufft_complex cufftComplex;
typedef struct wf_cufft_double_complex cufftDoubleComplex;
typedef int cufftHandle;
#endif

/* NOLINTBEGIN(readability-redundant-declaration, readability-named-parameter) */
nvrtcResult nvrtcVersion(int *, int *);
nvrtcResult nvrtcGetNumSupportedArchs(int *);
nvrtcResult nvrtcGetSupportedArchs(int *);
const char *nvrtcGetErrorString(nvrtcResult);
nvrtcResult nvrtcCreateProgram(nvrtcProgram *, const char *, const char *, int, const char *const *,
                               const char *const *);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *);
nvrtcResult nvrtcCompileProgram(nvrtcProgram, int, const char *const *);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram, size_t *);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram, char *);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram, size_t *);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram, char *);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram, size_t *);
nvrtcResult nvrtcGetPTX(nvrtcProgram, char *);

cufftResult cufftGetVersion(int *);
cufftResult cufftCreate(cufftHandle *);
cufftResult cufftDestroy(cufftHandle);
cufftResult cufftSetAutoAllocation(cufftHandle, int);
cufftResult cufftMakePlanMany64(cufftHandle, int, long long *, long long *, long long, long long,
                                long long *, long long, long long, cufftType, long long, size_t *);
cufftResult cufftSetStream(cufftHandle, CUstream);
cufftResult cufftSetWorkArea(cufftHandle, void *);
cufftResult cufftExecC2C(cufftHandle, cufftComplex *, cufftComplex *, int);
cufftResult cufftExecR2C(cufftHandle, float *, cufftComplex *);
cufftResult cufftExecC2R(cufftHandle, cufftComplex *, float *);
cufftResult cufftExecZ2Z(cufftHandle, cufftDoubleComplex *, cufftDoubleComplex *, int);
cufftResult cufftExecD2Z(cufftHandle, double *, cufftDoubleComplex *);
cufftResult cufftExecZ2D(cufftHandle, cufftDoubleComplex *, double *);
/* NOLINTEND(readability-redundant-declaration, readability-named-parameter) */

#endif
