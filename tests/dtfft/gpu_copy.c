/* For the Fortran program, which has no CUDA of its own. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

bool copy_on_gpu(void *to, const void *from, size_t bytes);

/* It uses the first GPU's primary context. */
bool copy_on_gpu(void *to, const void *from, size_t bytes) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
    if (!driver)
        return false;
    int (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*enter)(void *) = dlsym(driver, "cuCtxSetCurrent");
    int (*copy)(void *, const void *, size_t) = dlsym(driver, "cuMemcpy");
    return retain(&context, 0) == 0 && enter(context) == 0 && copy(to, from, bytes) == 0;
}
