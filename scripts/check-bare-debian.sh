#!/bin/sh
# Usage, as root: check-bare-debian.sh FOLDER CHECK...
# Runs each check on the last commit, in a bare Debian of its own that it makes in FOLDER.
#   readme  the README's two commands
#   arm     cross-compiles for 64-bit Arm, and runs the engines' tests under qemu
#   wheel   after `make wheel`: runs the wheel's demo on Debian 11, with conda-forge's Python and no compiler
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "$1")
shift

sh "$root/scripts/require-packages.sh" debootstrap
mkdir -p "$folder"

# A test of the progress bar needs a terminal, hence devpts. The mounts end with the command.
inside() {
  unshare --mount --pid --fork --mount-proc="$system/proc" chroot "$system" \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 PIP_CERT=/host.crt \
    sh -ec "mount -t devpts devpts /dev/pts; cd /cda; $1"
}

for check in "$@"; do
  system=$folder/$check
  release=bookworm
  [ "$check" != wheel ] || release=bullseye
  [ -d "$system" ] || debootstrap --variant=minbase --include=make $release "$system"
  git -C "$root" archive --prefix=cda/ HEAD | tar -x -C "$system"
  # pip must trust whatever this machine trusts.
  cp /etc/ssl/certs/ca-certificates.crt "$system/host.crt"
  case $check in
    readme) inside "make demo; make test" ;;
    arm) inside "make arm" ;;
    wheel)
      cp "$root"/dist/*.whl "$system"
      micromamba create --yes --quiet --prefix "$system/python" --relocate-prefix /python \
        --override-channels --channel conda-forge python=3.13
      inside "sh scripts/require-packages.sh dataset-fashion-mnist
              /python/bin/python -m venv --clear /env; /env/bin/pip install --quiet /*.whl; /env/bin/cda demo --quiet
              /env/bin/python -c 'import numpy, cda; cda.CompositeDenoisingAutoencoder().fit(numpy.eye(40))'"
      ;;
    *) echo "there is no check '$check'" >&2 && exit 2 ;;
  esac
done
