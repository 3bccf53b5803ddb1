#!/usr/bin/env bash
# Installs the build in $1, moves it, and uses it from outside: the command, CMake and pkg-config.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cmake --install "$1" --prefix "$folder/first"  >/dev/null
mv first moved
moved/bin/treadle mcml --demo --photons 1e5 | grep 'diffuse reflectance *0\.2[34]'

moved/bin/treadle export "$here/../../apps/mcml/mcml.tdl" --to cpp -o mcml
cmake -S "$here/consumer" -B consumer -DCMAKE_PREFIX_PATH="$folder/moved" \
  -DMCML_EXPORT="$folder/mcml" >/dev/null
cmake --build consumer --parallel "$(nproc)" >/dev/null
consumer/threads
mapfile -t devices < <(moved/bin/treadle devices | awk '!/not available/ && $1 != "ref" { print $1 }')
TREADLE_CXX=absent consumer/exports "${devices[@]}"

read -ra flags < <(pkg-config --cflags --libs "$(find "$folder/moved" -name treadle.pc)")
cc -std=c99 -Wall -Wextra -Werror "$here/consumer/calls.c" -o calls "${flags[@]}"
./calls
