/* Loads shared libraries, and says why one cannot serve. */
#include "core/loader.h"

#include "core/error.h"
#include "core/fork_locks.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* Those of NVIDIA's wheels for CUDA 13 and 12, under site-packages/nvidia. */
static const char *const wheel_folders[] = {"cu13/lib",        "cuda_nvrtc/lib", "cufft/lib",
                                            "nccl/lib",        "nvshmem/lib",    "cufftmp/cu13/lib",
                                            "cufftmp/cu12/lib"};

bool wf_find_objects_folder(const void *address, char *folder, size_t size) {
    Dl_info object;
    if (!dladdr(address, &object) || !object.dli_fname || object.dli_fname[0] != '/')
        return false;
    int length = (int)(strrchr(object.dli_fname, '/') - object.dli_fname);
    return (size_t)snprintf(folder, size, "%.*s", length, object.dli_fname) < size;
}

static void *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    bool fits = (size_t)snprintf(path, sizeof path, "%s/%s", folder, name) < sizeof path;
    return fits ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
}

/* Only from within a Python package: what lies beside any other folder may be anyone's. */
static void *open_from_wheel(const char *name) {
    char package[PATH_MAX], path[2 * PATH_MAX];
    if (!wf_find_objects_folder(wheel_folders, package, sizeof package))
        return NULL;
    (void)snprintf(path, sizeof path, "%s/__init__.py", package);
    if (access(path, F_OK) != 0)
        return NULL;
    void *handle = NULL;
    for (size_t i = 0; !handle && i < sizeof wheel_folders / sizeof *wheel_folders; i++) {
        (void)snprintf(path, sizeof path, "%s/../nvidia/%s", package, wheel_folders[i]);
        handle = open_in(path, name);
    }
    return handle;
}

static wefft_status open_file(const wf_library *library, int version, void **handle) {
    char name[NAME_MAX];
    (void)snprintf(name, sizeof name, "lib%s.so.%d", library->stem, version);
    *handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (*handle)
        return WEFFT_OK;
    char reason[WF_MESSAGE_SIZE];
    (void)snprintf(reason, sizeof reason, "%s", dlerror());
    *handle = open_from_wheel(name);
    if (!*handle)
        *handle = open_in(library->folder, name);
    if (*handle)
        return WEFFT_OK;
    return wf_fail(WEFFT_UNSUPPORTED, "%s cannot be loaded (%s)", library->title, reason);
}

static wefft_status find_symbols(const wf_library *library, int version) {
    void *handle = NULL;
    WF_TRY(open_file(library, version, &handle));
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

WF_FORK_SAFE_MUTEX(lock);

wefft_status wf_library_load_version(wf_library *library, int version) {
    pthread_mutex_lock(&lock);
    wefft_status status = library->is_loaded ? WEFFT_OK : find_symbols(library, version);
    library->is_loaded = status == WEFFT_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

wefft_status wf_library_load(wf_library *library) {
    return wf_library_load_version(library, library->version);
}
