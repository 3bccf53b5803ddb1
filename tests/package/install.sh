# shellcheck shell=bash
# Installs the build in $1, moves it to `moved`, and goes on in that scratch folder.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
export here
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cmake --install "$1" --prefix "$folder/first" >/dev/null
mv first moved
export CMAKE_PREFIX_PATH=$folder/moved PATH=$folder/moved/bin:$PATH
