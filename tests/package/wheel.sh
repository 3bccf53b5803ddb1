#!/usr/bin/env bash
# Builds a wheel from this repository's git URL, and runs the skin model from it somewhere else.
set -euo pipefail

root=$(git -C "$(dirname "${BASH_SOURCE[0]}")" rev-parse --show-toplevel)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export XDG_CACHE_HOME=$folder/cache PIP_DISABLE_PIP_VERSION_CHECK=1

/usr/bin/python3 -m venv env
# The main build has tested the other applications and the optimised code, which are slow to compile.
others=$(git -C "$root" ls-tree -d --name-only HEAD:apps | grep -vx mcml | paste -sd ';')
env/bin/pip wheel --quiet --no-deps "git+file://$root" \
  --config-settings "cmake.define.TREADLE_LEAVE_OUT=$others" --config-settings cmake.build-type=None
env/bin/pip install --quiet treadle-*.whl
TREADLE_CXX=absent env/bin/treadle mcml --demo --photons 1e5 --json >skin.json
printf 'int main() {\n#pragma treadle region("marked")\nreturn 0;\n}\n' >marked.cpp
env/bin/treadle cc g++ marked.cpp
env/bin/treadle profile --json -- ./a.out | grep '"marked"'
env/bin/python - <<'END'
import json
import treadle

diffuse = json.load(open("skin.json"))["runs"][0]["diffuse"]["value"]
assert abs(diffuse - 0.2409) < 0.005, diffuse
assert treadle.sort.sorted([3, 1, 2]).tolist() == [1, 2, 3]
END
