#!/bin/sh
# Installs a build, moves the prefix, and uses it: use_moved_prefix.sh BUILD_FOLDER WAY...
# A way is `exports`, or cmake or pkg-config, a dot, and C, CXX, Fortran, dtfft or fftw, or
# `dtfft_project`, which is unchanged from dtFFT.
# shellcheck disable=SC2086 # flags and the launcher are several words
set -eu
build=$1
shift
source=$(dirname "$0")/consumer
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/moved

fail() { echo "$1" && exit 1; }
require() { command -v "$1" >/dev/null || { echo "skipped: no $2" && exit 77; }; }

# exports_only LIBRARY PATTERN
exports_only() {
    if [ -f "$libraries/$1.a" ]; then
        nm --extern-only --defined-only "$libraries/$1.a"
    else
        nm --dynamic --defined-only "$libraries/$1.so"
    fi | awk 'NF == 3 { print $3 }' >"$scratch/names"
    grep -q "$2" "$scratch/names" || fail "$1 exports nothing"
    ! grep -v "$2" "$scratch/names" || fail "$1 exports the names above"
}

check_exports() {
    exports_only libwefft '^wefft_'
    exports_only libwefft_dtfft '^dtfft_'
    exports_only libwefft_fftw '^[ds]\?fftwf\?_'
    [ "$(grep -c '_mpi_' "$scratch/names")" = $((2 * (37 + 31))) ] || fail 'libwefft_fftw lacks calls'
    ! ldd "$libraries/libwefft_fftw.so" | grep libfftw || fail 'libwefft_fftw links FFTW'
    [ ! -e "$prefix/include/dtfft.h" ] || fail 'dtfft.h would shadow that of a real dtFFT'
    for library in "$libraries"/*.so; do
        [ -f "$library" ] || continue
        readelf -d "$library" | grep 'SONAME.*\.so\.[0-9]' || fail "$library has no version"
        ! ldd -r "$library" | grep 'undefined symbol\|not found' || fail "$library is incomplete"
    done
    links_this_wefft "$prefix/bin/wefft"
    "$prefix/bin/wefft" --version
}

links_this_wefft() {
    ldd "$1" | grep libwefft >"$scratch/linked" || [ -f "$libraries/libwefft.a" ]
    ! grep -v "=> $prefix/" "$scratch/linked" || fail "$1 does not use the moved prefix"
}

build_by_cmake() {
    "$CMAKE" -S "$source" -B "$2" -DCMAKE_PREFIX_PATH="$prefix" -DCONSUMER="$1"
    "$CMAKE" --build "$2"
}

build_by_pkg_config() {
    require pkg-config pkg-config
    case $1 in
    C) compile="$CC $CFLAGS -std=c11" file=consumer.c package=wefft ;;
    CXX) compile="${CXX:-c++} $CXXFLAGS" file=consumer.cpp package=wefft ;;
    Fortran) compile="$FC $FFLAGS" file=consumer.f90 package=wefft-fortran ;;
    dtfft) compile="$CC $CFLAGS -std=c11" file=dtfft_consumer.c package=wefft-dtfft ;;
    fftw) compile="$CC $CFLAGS -std=c11" file=fftw_consumer.c package=wefft-fftw ;;
    esac
    flags=$(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs $package)
    mkdir "$2"
    $compile "$source/$file" -o "$2/consumer" -Wl,-z,defs $flags
}

use_dtfft_project() {
    require "${CXX:-c++}" 'C++ compiler'
    project=$source/../dtfft_project folder=$scratch/dtfft_project
    ! find "$prefix" -type d -iname 'dtfft*' | grep . || fail 'CMake would find this for a real dtFFT'
    "$CMAKE" -S "$project" -B "$folder" -Ddtfft_DIR="$libraries/cmake/wefft-dtfft" -DWITH_FORTRAN="$FC"
    "$CMAKE" --build "$folder"
    links_this_wefft "$folder/consumer"
    $ON_TWO_RANKS "$folder/consumer"
    [ "$FC" ] || return 0
    $ON_TWO_RANKS "$folder/fortran_consumer"
    require pkg-config pkg-config
    flags=$(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs wefft-dtfft)
    (cd "$project" && $FC $FFLAGS consumer.F90 -o "$folder/by_pkg_config" -Wl,-z,defs $flags)
    $ON_TWO_RANKS "$folder/by_pkg_config"
}

DESTDIR='' "$CMAKE" --install "$build" --prefix "$scratch/first"
mv "$scratch/first" "$prefix"
libraries=$(dirname "$(find "$prefix" -name pkgconfig)")

for way; do
    case $way in
    *.CXX) require "${CXX:-c++}" 'C++ compiler' ;;
    *.Fortran) require "$FC" 'Fortran module' ;;
    esac
    case $way in
    exports) check_exports; continue ;;
    dtfft_project) use_dtfft_project; continue ;;
    cmake.*) build_by_cmake "${way#*.}" "$scratch/$way" ;;
    pkg-config.*) build_by_pkg_config "${way#*.}" "$scratch/$way" ;;
    esac
    links_this_wefft "$scratch/$way/consumer"
    $ON_TWO_RANKS "$scratch/$way/consumer"
done
