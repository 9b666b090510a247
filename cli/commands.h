/* The commands that have a file of their own. Each is collective. */
#ifndef WEFFT_CLI_COMMANDS_H
#define WEFFT_CLI_COMMANDS_H

#include "arguments.h"

wefft_status run_bench(request *asked);
wefft_status run_fft(request *asked);
wefft_status run_info(request *asked);
wefft_status run_tune(request *asked);

#endif
