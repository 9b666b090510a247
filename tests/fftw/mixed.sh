#!/bin/sh
# FFTW's wisdom file keeps its entries through runs on the layer, preloaded or linked first, and FFTW
# still reads it: mixed.sh LAYER LOADER PLUGIN LINKED_PLUGIN LAUNCHER...
set -eu
layer=$1 loader=$2 plugin=$3 linked=$4
shift 4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
wisdom=$scratch/wisdom
export WEFFT_OPTIONS=log=on

"$@" "$loader" "$plugin" "$wisdom"
grep fftw_mpi_ "$wisdom" | sort >"$scratch/entries"
test -s "$scratch/entries"
"$@" env LD_PRELOAD="$layer" "$loader" "$plugin" "$wisdom" 2>"$scratch/log"
"$@" "$loader" "$linked" "$wisdom" 2>>"$scratch/log"
test "$(grep -c 'wefft: serves fftw_mpi dft 16x16' "$scratch/log")" = 2
grep fftw_mpi_ "$wisdom" | sort | cmp - "$scratch/entries"
"$@" "$loader" "$plugin" "$wisdom"
