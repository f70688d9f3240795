#!/bin/sh
# After `make wheel`: installs the wheel, the source archive and the last commit, each into a fresh environment
# outside the checkout, and runs the demo. The wheel must also share a process with PyTorch, and work in joblib's.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for package in "git+file://$root" "$root"/dist/*.tar.gz "$root"/dist/*.whl; do
  echo "Trying $package"
  python=python3
  case $package in *.whl) python=$root/build/wheel-env/bin/python ;; esac # Debian 12's is too old for the wheel.
  "$python" -m venv --clear env
  env/bin/pip install --quiet "$package"
  env/bin/cda demo --quiet
done

env/bin/pip install --quiet torch
for modules in "cda, torch, sklearn" "torch, sklearn, cda"; do
  env/bin/python -c "
import $modules, joblib, numpy
from sklearn.cluster import KMeans

X = numpy.random.default_rng(0).random((600, 300), 'float32')
def features():
    KMeans(3).fit((torch.from_numpy(X) @ torch.ones(300, 300)).numpy())
    return cda.CompositeDenoisingAutoencoder(epochs=1, random_state=0, n_jobs=2).fit_transform(X)
here = features()
assert all((there == here).all() for there in joblib.Parallel(2)([joblib.delayed(features)()] * 2))
print('Imported $modules')"
done
