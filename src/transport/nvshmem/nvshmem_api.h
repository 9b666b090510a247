/* NVSHMEM's host interface, for C. Its headers want static_assert, bool, and two types that CUDA
 * defines only for C++; no function with those types is called. */
#ifndef WF_TRANSPORT_NVSHMEM_NVSHMEM_API_H
#define WF_TRANSPORT_NVSHMEM_NVSHMEM_API_H

#include <assert.h>
#include <stdbool.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define half __half_raw
#define __nv_bfloat16 __nv_bfloat16_raw /* NOLINT(bugprone-reserved-identifier) */
#include <nvshmem_host.h>
#undef half
#undef __nv_bfloat16

#endif
