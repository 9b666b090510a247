/* Exits with 0 if the loader finds the library of wheels.sh. */
#include "core/loader.h"

#include <stdlib.h>

int main(void) {
    const int *found = NULL;
    const wf_symbol symbols[] = {{"wheel_symbol", (void *)&found, false}, {0}};
    wf_library library = {"The wheel's library", "wefft_wheel", 1, "/dev/null", symbols, false};
    return wf_library_load(&library) == WEFFT_OK && *found == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
