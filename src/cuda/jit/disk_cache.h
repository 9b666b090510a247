/* Compiled kernels, kept in files between runs. The cache only ever saves time: whatever is wrong
 * with it, the kernel is compiled as if there were none. */
#ifndef WF_CUDA_JIT_DISK_CACHE_H
#define WF_CUDA_JIT_DISK_CACHE_H

#include <wefft.h>

typedef struct {
    char *bytes;
    size_t size;
} wf_binary;

typedef wefft_status wf_binary_maker(const void *context, wf_binary *binary);

/* Finds the binary of `key`, a text of all that it depends on, or else makes and stores it. Other
 * processes that want the same one meanwhile wait for it. The caller frees binary->bytes, whatever
 * the status, and lets one thread call at a time. */
wefft_status wf_disk_cache_get(const char *key, wf_binary_maker *make, const void *context,
                               wf_binary *binary);

/* Prints a line that names the folder, or says why it is ignored. Makes nothing. */
void wf_disk_cache_describe(FILE *file);

#endif
