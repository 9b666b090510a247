#!/bin/sh
# The loader finds a library in each folder of NVIDIA's wheels, but only beside a Python package.
#     wheels.sh PROGRAM LIBRARY
set -eux
site=$(mktemp -d "$PWD/site packages.XXXXXX")
trap 'rm -rf "$site"' EXIT
mkdir "$site/wefft"
cp "$1" "$site/wefft/program"

for wheel in cu13 cuda_nvrtc cufft nccl nvshmem cufftmp/cu12 cufftmp/cu13; do
    mkdir -p "$site/nvidia/$wheel/lib"
    cp "$2" "$site/nvidia/$wheel/lib/libwefft_wheel.so.1"
    if "$site/wefft/program"; then exit 1; fi
    touch "$site/wefft/__init__.py"
    "$site/wefft/program"
    rm -r "$site/nvidia" "$site/wefft/__init__.py"
done
