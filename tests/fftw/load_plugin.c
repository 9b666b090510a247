/* Loads mixed.c as an interpreter would, with its libraries' names hidden: load_plugin FILE WISDOM.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *plugin = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*run)(const char *) = plugin ? dlsym(plugin, "run_mixed") : NULL;
    if (!run)
        fprintf(stderr, "%s\n", dlerror());
    return run ? run(argv[2]) : 2;
}
