#!/bin/sh
# A Python program draws its plot: plots.sh PYTHON ARGUMENT...
set -eu
"$1" -c 'import matplotlib' 2>/dev/null || { echo 'skipped: no Matplotlib' && exit 77; }
rm -f plot.svg
"$@" --plot plot.svg
grep measured plot.svg
