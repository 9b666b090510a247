/* The groups of tests, one to a file. */
#ifndef TESTS_GROUPS_H
#define TESTS_GROUPS_H

#include "harness.h"

extern const test random_tests[];

#endif
