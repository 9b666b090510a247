#!/bin/sh
# use_moved_prefix.sh cmake|cmake-cxx|pkg-config BUILD_FOLDER LAUNCHER... RANK_COUNT_FLAG
set -eu
way=$1 build=$2
shift 2
source=$(dirname "$0")/consumer
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/moved

require() {
    command -v "$1" >/dev/null || { echo "skipped: no $1" && exit 77; }
}

build_by_cmake() {
    "$CMAKE" -S "$source" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$prefix" -DLANGUAGE="$1"
    "$CMAKE" --build "$scratch/build"
}

DESTDIR='' "$CMAKE" --install "$build" --prefix "$scratch/first"
mv "$scratch/first" "$prefix"

case $way in
cmake) build_by_cmake C ;;
cmake-cxx) require "${CXX:-c++}" && build_by_cmake CXX ;;
pkg-config)
    require pkg-config
    mkdir "$scratch/build"
    flags=$(PKG_CONFIG_PATH=$(find "$prefix" -name pkgconfig) pkg-config --cflags --libs wefft)
    # shellcheck disable=SC2086 # flags are separate words
    "$CC" $CFLAGS -std=c11 "$source/consumer.c" -o "$scratch/build/consumer" -Wl,-z,defs $flags
    ;;
esac

for program in "$scratch/build/consumer" "$prefix/bin/wefft"; do
    ldd "$program" | grep "libwefft.* => $prefix/"
done
"$@" 2 "$scratch/build/consumer"
"$prefix/bin/wefft" --version
