/* Checks of the GPU's transports that serve on a real GPU and on stand-ins alike. */
#ifndef TESTS_FAULTS_GPU_TRANSPORTS_H
#define TESTS_FAULTS_GPU_TRANSPORTS_H

#include <stdbool.h>

/* Each allocation of a plan fails in turn, while an earlier plan keeps the library up. */
void check_shortage_in_library(const char *transport, bool is_real);

/* The staged transport keeps to its bound on sends, in chunks that have more. */
void check_crowded_sends(bool is_real);

#endif
