#!/usr/bin/env bash
# Runs a command with Oclgrind as the only OpenCL device, and fails if Oclgrind reports anything:
# a race, a barrier that some threads miss, or an access out of bounds.
set -euo pipefail

driver=/usr/lib/oclgrind/liboclgrind-rt-icd.so
if [[ ! -f $driver ]]; then
  echo "$driver is missing: install oclgrind"
  [[ -z ${TREADLE_REQUIRE_OPENCL-} ]] || exit 1
  exit 77
fi

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
echo "$driver" >"$folder/oclgrind.icd"
status=0
# The cache is a new one, since its keys do not cover Oclgrind's build options.
env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$folder" XDG_CACHE_HOME="$folder" \
  OCLGRIND_LOG="$folder/log" OCLGRIND_DATA_RACES=1 OCLGRIND_MAX_ERRORS=10 \
  OCLGRIND_BUILD_OPTIONS="-DRACES_ARE_WATCHED ${OCLGRIND_BUILD_OPTIONS-}" "$@" || status=$?
if [[ ! -f $folder/log ]]; then
  echo "the command never used Oclgrind"
  exit 1
elif [[ -s $folder/log ]]; then
  cat "$folder/log"
  exit 1
fi
exit "$status"
