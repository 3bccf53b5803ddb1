#!/usr/bin/env bash
# Uses the installed tree from outside: the command, CMake, exports and pkg-config.
# shellcheck source=tests/package/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"

TREADLE_CXX=absent treadle mcml --demo --photons 1e5 | grep 'diffuse reflectance *0\.2[34]'

treadle export "$here/../../apps/mcml/mcml.tdl" --to cpp -o mcml
cmake -S "$here/consumer" -B consumer -DMCML_EXPORT="$folder/mcml" >/dev/null
cmake --build consumer --parallel "$(nproc)" >/dev/null
consumer/threads
mapfile -t devices < <(treadle devices | awk '!/not available/ && $1 != "ref" { print $1 }')
TREADLE_CXX=absent consumer/exports "${devices[@]}"

# An export has each result of a tuning, for the device and the sizes that it was found on.
echo 'tune A in [1, 2]; pub fn f(n: i64) -> i64 { var x: [n]i64; return x[0] + A; }' >tuned.tdl
treadle tune tuned.tdl n=100 --device cpu --seconds 0 >/dev/null
sed -i 's/"choices": {}/"choices": {"tuned.A": "2"}/' tuned.tuning.json
treadle export tuned.tdl --to cpp -o tuned
cp "$here/consumer/tuned.cc" tuned/main.cc
echo 'add_executable(main main.cc)
target_link_libraries(main tuned)' >>tuned/CMakeLists.txt
cmake -S tuned -B tuned/build >/dev/null
cmake --build tuned/build --parallel "$(nproc)" >/dev/null
tuned/build/main

printf 'int main() {\n#pragma treadle region("marked")\nreturn 0;\n}\n' >marked.cpp
treadle cc g++ marked.cpp
treadle profile --json -- ./a.out | grep '"marked"'

read -ra flags < <(pkg-config --cflags --libs "$(find "$folder/moved" -name treadle.pc)")
cc -std=c99 -Wall -Wextra -Werror "$here/consumer/calls.c" -o calls "${flags[@]}"
./calls
