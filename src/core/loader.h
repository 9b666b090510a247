/* Shared libraries that are loaded on first use, into tables of functions. */
#ifndef WF_CORE_LOADER_H
#define WF_CORE_LOADER_H

#include <wefft.h>

typedef struct {
    const char *name;
    void *pointer;    /* to the function pointer that takes its address */
    bool is_optional; /* then that may stay NULL */
} wf_symbol;

typedef struct {
    const char *title;
    const char *stem; /* the file is libSTEM.so.VERSION */
    int version;
    const char *folder;       /* tried after the loader's own search, and NVIDIA's wheels */
    const wf_symbol *symbols; /* up to one without a name */
    bool is_loaded;
} wf_library;

/* Fills in the symbols, for good, or gives WEFFT_UNSUPPORTED. The library's names stay out of the
 * program's, and any thread may call this. */
wefft_status wf_library_load(wf_library *library);

/* The same with another version in the file's name, unless the library is loaded already. */
wefft_status wf_library_load_version(wf_library *library, int version);

/* The folder of the loaded object that holds `address`. False unless its full path is known. */
bool wf_find_objects_folder(const void *address, char *folder, size_t size);

#endif
