#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends g++ doctest-dev bubblewrap

if [ -f warpbox.deb ]; then
  apt-get install -y ./warpbox.deb
  prefix=/opt/warpbox
else
  warpbox/scripts/setup
  prefix=/usr/local
  cmake -S warpbox -B build -G Ninja -DWARPBOX_TESTS=OFF
  cmake --build build --parallel 2
  cmake --install build --prefix "$prefix"
  rm -rf build warpbox
fi
chmod 700 "$prefix/share/warpbox/labs"

# One run now proves that grading works here, and compiles the lab's tests into the image.
mkdir -p ../submission
./run_autograder
rm ../results/results.json
