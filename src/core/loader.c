/* Loads shared libraries, and says why one cannot serve. */
#include "core/loader.h"

#include "core/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

static wefft_status open_file(const wf_library *library, void **handle) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/lib%s.so.%d", library->folder, library->stem,
                   library->version);
    *handle = dlopen(strrchr(path, '/') + 1, RTLD_NOW | RTLD_LOCAL);
    if (*handle)
        return WEFFT_OK;
    char reason[WF_MESSAGE_SIZE];
    (void)snprintf(reason, sizeof reason, "%s", dlerror());
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (*handle)
        return WEFFT_OK;
    return wf_fail(WEFFT_UNSUPPORTED, "%s cannot be loaded (%s)", library->title, reason);
}

static wefft_status find_symbols(const wf_library *library) {
    void *handle = NULL;
    WF_TRY(open_file(library, &handle));
    for (const wf_symbol *symbol = library->symbols; symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address && !symbol->is_optional) {
            dlclose(handle);
            return wf_fail(WEFFT_UNSUPPORTED, "%s is too old to have %s", library->title,
                           symbol->name);
        }
        memcpy(symbol->pointer, &address, sizeof address);
    }
    return WEFFT_OK;
}

wefft_status wf_library_load(wf_library *library) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    wefft_status status = library->is_loaded ? WEFFT_OK : find_symbols(library);
    library->is_loaded = status == WEFFT_OK;
    pthread_mutex_unlock(&lock);
    return status;
}
