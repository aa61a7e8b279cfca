#!/usr/bin/env bash
# Prints the folder of the VM's image in .cache/vm. Building it first needs root, mmdebstrap and e2fsprogs.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "$here/../../.cache/vm")

image=$cache/$({ cat "$here/build-image.sh" && node --version; } | sha256sum | cut -c 1-16)
mkdir -p "$cache"
(
  flock 9
  [[ ! -d $image ]] || exit 0
  echo "Building the VM image in $image" >&2
  rm -rf --one-file-system "$image.partial"
  "$here/build-image.sh" "$image.partial" >&2
  mv "$image.partial" "$image"
) 9>"$image.lock"
echo "$image"
