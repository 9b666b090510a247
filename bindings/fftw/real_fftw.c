/* Looking up FFTW's own functions at run time. */
#include "real_fftw.h"

#include "plan.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

static bool is_in_this_library(const void *address) {
    static const char here;
    Dl_info own, other;
    return dladdr(&here, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

/* A library that has the name stays open for good. */
static void *find_in_file(const char *path, int mode, const char *name) {
    void *library = dlopen(path, RTLD_LAZY | mode);
    void *found = library ? dlsym(library, name) : NULL;
    if (found && !is_in_this_library(found))
        return found;
    if (library)
        dlclose(library);
    return NULL;
}

/* The libraries of a plug-in, such as a Python module, are outside the search of RTLD_NEXT. */
void *find_in_fftw(const char *name) {
    void *found = dlsym(RTLD_NEXT, name);
    if (found)
        return found;
    void *program = dlopen(NULL, RTLD_LAZY);
    struct link_map *loaded = NULL;
    dlinfo(program, RTLD_DI_LINKMAP, &loaded);
    for (; loaded && !found; loaded = loaded->l_next)
        if (loaded->l_name[0])
            found = find_in_file(loaded->l_name, RTLD_NOLOAD, name);
    dlclose(program);
    return found;
}

void *require_of_fftw(const char *name, void *_Atomic *cache) {
    if (!*cache)
        *cache = find_in_fftw(name);
    if (!*cache)
        end_job(name, "this is no plan of Wefft's, and FFTW is not loaded as a shared library");
    return *cache;
}

void *find_in_fftw_mpi(const char *name, const char *file, const char *serial_name) {
    void *found = find_in_fftw(name);
    void *serial = found ? NULL : find_in_fftw(serial_name);
    Dl_info library;
    if (!serial || !dladdr(serial, &library))
        return found;
    const char *slash = strrchr(library.dli_fname, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - library.dli_fname) : 0,
             library.dli_fname, file);
    return find_in_file(path, RTLD_LOCAL, name);
}
