/* FFTW's functions as libwefft_fftw serves them. It is loaded apart, so the peer stays FFTW. */
#include "fftw_common.h"

#include "ranks.h"

#include <dlfcn.h>

void *fftw_function(const entry *self, const char *name, void *own) {
    static void *layer;
    if (!self->maker->is_fftw_layer)
        return own;
    if (!layer)
        layer = dlopen("libwefft_fftw.so", RTLD_NOW | RTLD_LOCAL);
    void *served = layer ? dlsym(layer, name) : NULL;
    if (!served)
        give_up("loading libwefft_fftw", dlerror());
    return served;
}
