#!/bin/sh
# Runs a job whose ranks kill themselves, inside container.sh, and looks for what they have left.
set -u
output=$("$@" 2>&1)
status=$?
if [ $status = 77 ]; then
    echo "$output"
    exit 77
fi
if [ $status = 0 ] || ! echo "$output" | grep -q 'the ranks now die'; then
    echo "FAILED: the job did not come to its kill: $output"
    exit 1
fi
left=$(ls -A /dev/shm && tail -n +2 /proc/sysvipc/shm)
if [ -n "$left" ]; then
    echo "FAILED: the job left $left"
    exit 1
fi
