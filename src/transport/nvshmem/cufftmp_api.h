/* cuFFTMp's reshape, for C, in both its calling forms. This comes before any other CUDA header but
 * cuda.h, because cuFFTMp brings its own cufft.h and refuses the toolkit's. */
#ifndef WF_TRANSPORT_NVSHMEM_CUFFTMP_API_H
#define WF_TRANSPORT_NVSHMEM_CUFFTMP_API_H

#include <stddef.h>

#define nullptr NULL
#include <cufftMp.h>
#undef nullptr

/* From cuFFTMp 11.4 on, exported as __cufftMpMakeReshape_11_4. */
typedef cufftResult wf_make_reshape(cufftReshapeHandle handle, size_t element_bytes, int axes,
                                    const long long *from_lower, const long long *from_upper,
                                    const long long *from_strides, const long long *to_lower,
                                    const long long *to_upper, const long long *to_strides,
                                    void *comm, cufftMpCommType comm_type);

/* Before that, exported as cufftMpAttachReshapeComm and cufftMpMakeReshape. */
typedef cufftResult wf_attach_reshape_comm(cufftReshapeHandle handle, cufftMpCommType comm_type,
                                           void *comm);
typedef cufftResult wf_make_older_reshape(cufftReshapeHandle handle, size_t element_bytes, int axes,
                                          const long long *from_lower, const long long *from_upper,
                                          const long long *to_lower, const long long *to_upper,
                                          const long long *from_strides,
                                          const long long *to_strides);

#endif
