#!/bin/sh
# Usage, as root: check-bare-debian.sh FOLDER [readme] [arm]
# Makes a bare Debian 12 in FOLDER, unless it is there. In it, with the last commit, `readme` runs the README's
# two commands, and `arm` cross-compiles for 64-bit Arm and runs the engines' tests under qemu.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
system=$(realpath -m "$1")
shift

sh "$root/scripts/require-packages.sh" debootstrap
[ -d "$system/etc" ] || debootstrap --variant=minbase --include=make bookworm "$system"
mkdir -p "$system/cda"
git -C "$root" archive HEAD | tar -x -C "$system/cda"
# pip must trust whatever this machine trusts.
cp /etc/ssl/certs/ca-certificates.crt "$system/host.crt"

inside() {
  unshare --mount --pid --fork --mount-proc="$system/proc" chroot "$system" \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 PIP_CERT=/host.crt sh -ec "cd /cda; $1"
}

for check in "$@"; do
  case $check in
    readme) inside "make demo; make test" ;;
    arm) inside "make arm" ;;
    *) echo "there is no check '$check'" >&2 && exit 2 ;;
  esac
done
