#!/bin/sh
# Usage: require-packages.sh PACKAGE...
# On Debian, installs the packages that are missing. Elsewhere, names them and lets the build go on.
set -eu

missing=
for package in "$@"; do
  dpkg-query --show --showformat '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if ! grep -qsx 'ID=debian' /etc/os-release; then
  echo "This needs your system's equivalents of these Debian packages:$missing" >&2
  exit 0
fi

sudo=
if [ "$(id -u)" -ne 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing, and so is sudo. As root, run: apt-get install$missing" >&2
    exit 1
  fi
  sudo=sudo
fi

echo "Installing missing Debian packages:$missing"
# One unreachable source fails the update, though the others may hold all that is needed.
$sudo apt-get update -qq || true
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
