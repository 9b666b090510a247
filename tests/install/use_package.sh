#!/bin/sh
# Packages the working tree as it is, and runs a transform from the package in a new folder.
#     use_package.sh tarball.shared|tarball.static|git.C|git.Fortran|git.unsafe_flags|python.wheel|python.git
# shellcheck disable=SC2086 # the settings and the launcher are several words
set -eu
way=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

unset PYTHONPATH DESTDIR MAKEFLAGS MAKELEVEL BUILD CMAKE_BUILD_TYPE GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
export CMAKE_C_COMPILER_LAUNCHER="$root/tests/install/compile_once.sh"
export CMAKE_CXX_COMPILER_LAUNCHER=ccache PIP_DISABLE_PIP_VERSION_CHECK=1
export GIT_CONFIG_GLOBAL=/dev/null
url=file://$scratch/repository

# One commit with the files of the working tree, which need not be a checkout.
make_repository() {
    git init --quiet --bare repository
    mkdir -p repository/info
    find "$root" -mindepth 2 -maxdepth 2 \( -name CMakeCache.txt -o -name pyvenv.cfg \) \
        -printf '/%P\n' | sed 's,[^/]*$,,' >repository/info/exclude
    set -- git -C "$root" --git-dir "$scratch/repository" --work-tree "$root"
    "$@" add --all
    "$@" -c user.name=test -c user.email=test@example.invalid commit --quiet --message 'Test'
}

# Leaves the tarball in checkout/build. From then on git fails, as on a machine without it.
make_tarball() {
    git clone --quiet "$url" checkout
    make -C checkout dist
    mkdir bin
    ln -s /bin/false bin/git
    PATH=$scratch/bin:$PATH
}

# use_tarball BUILD_SHARED_LIBS LIBRARY
use_tarball() {
    make_tarball
    tar -xf checkout/build/wefft-*.tar.gz
    make -C wefft-* install PREFIX="$scratch/prefix" CMAKE_FLAGS="$SETTINGS -DBUILD_SHARED_LIBS=$1"
    ls prefix/lib*/"$2"
    [ "$FC" ] || echo 'skipped in part: no Fortran module'
    sh "$root/tests/install/use_moved_prefix.sh" wefft-*/build exports cmake.C cmake.dtfft \
        pkg-config.C pkg-config.dtfft dtfft_project ${FC:+cmake.Fortran pkg-config.Fortran}
}

# fetch_and_build TARGET CMAKE_FLAG...
fetch_and_build() {
    target=$1
    shift
    "$CMAKE" -S "$root/tests/install/consumer" -B build -DGIT_URL="$url" $SETTINGS "$@"
    "$CMAKE" --build build --parallel "$(nproc)" --target "$target"
}

use_git() {
    fetch_and_build all -DCMAKE_BUILD_TYPE=Release "$@"
    $ON_TWO_RANKS build/consumer
}

make_environment() {
    python3 -m venv environment || /usr/bin/python3 -m venv --clear environment
    export CMAKE_ARGS="$SETTINGS"
}

use_python() {
    environment/bin/pip install --quiet --no-compile mpi4py "$1"
    $ON_TWO_RANKS environment/bin/python -I "$root/tests/install/consumer/consumer.py"
}

make_repository
case $way in
tarball.shared) use_tarball ON libwefft.so ;;
tarball.static) use_tarball OFF libwefft.a ;;
git.C) use_git -DCONSUMER=C ;;
git.Fortran)
    [ "$FC" ] || { echo 'skipped: no Fortran module' && exit 77; }
    use_git -DCONSUMER=Fortran
    ;;
git.unsafe_flags)
    # All of the library's objects get these flags in one place, so the first few stand for all.
    flags="-ffast-math -include $root/tests/install/consumer/safe_flags.h"
    fetch_and_build wefft_serial_objects -DCONSUMER=C -DPARENT_FLAGS="$flags"
    ;;
python.wheel)
    make_tarball
    make_environment
    # As on a machine without the CUDA toolkit, where the package must still get its CUDA platform.
    CMAKE_ARGS="$CMAKE_ARGS -DWEFFT_CUDA_INCLUDE_DIR="
    environment/bin/pip wheel --quiet --no-deps --no-cache-dir checkout/build/wefft-*.tar.gz
    rm -rf checkout repository
    use_python wefft-*.whl
    environment/bin/python -I -c 'import wefft; print(wefft.info())' | grep '^CUDA: '
    environment/bin/pip install --quiet --no-compile scipy
    environment/bin/python -B "$root/tests/manual/run_code.py" python \
        --launcher "${ON_TWO_RANKS% *}" --page "$root/README.md"
    ;;
python.git)
    make_environment
    use_python "git+$url"
    ;;
esac
