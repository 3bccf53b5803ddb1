#!/usr/bin/env bash
# Follows the tutorial with the build in $1 installed, and the Python in $2.
# shellcheck source=tests/package/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"

PATH=$(dirname "$2"):$PATH PYTHONPATH=$1/site "$2" "$here/follow.py" "$here/../../docs/tutorial.md"
