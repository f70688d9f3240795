#!/bin/bash
# Writes the wheel and the source archive into dist/. The compiler and the libraries are conda-forge's, which need
# no more than glibc 2.28. The CUDA engine is built if nvcc is found.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build/wheel-env
machine=$(uname -m)
platform=linux-${machine/x86_/}

[ -d "$prefix" ] || micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
  "gxx_$platform=14" "sysroot_$platform=2.28" python=3.12 cmake ninja patchelf python-build wheel \
  cli11 "eigen=3.4" fmt "hdf5=*=nompi*" libarchive libcurl libexif libhwy libjpeg-turbo libpng libtiff libutf8proc \
  nlohmann_json "onednn=*=omp*" openssl zlib

# conda-forge lacks protozero, which is only headers.
ln -sfn /usr/include/protozero "$prefix/include/protozero"

# MPI must be the machine's own, so the wheel leaves its module out.
rm -rf build/dist
micromamba run --prefix "$prefix" env CMAKE_PREFIX_PATH="$prefix" \
  python -m build --outdir build/dist -C cmake.define.CDA_MPI=OFF
micromamba run --prefix "$prefix" python scripts/bundle_wheel.py build/dist/*.whl dist
cp build/dist/*.tar.gz dist/
