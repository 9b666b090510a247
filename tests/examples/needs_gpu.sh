#!/bin/sh
# Runs a program whose exit code is a wefft_status, and reports WEFFT_UNSUPPORTED as a skipped test.
"$@"
status=$?
if [ "$status" = 2 ] && [ "${WEFFT_REQUIRE_GPU:-0}" != 1 ]; then
    exit 77
fi
exit "$status"
