#!/usr/bin/env bash
# Downloads a release, checks it, and puts its tools on the PATH of later steps.
set -euo pipefail

fail() {
  echo "muster: $1" >&2
  exit 2
}

[[ $(uname -sm) == "Linux x86_64" ]] || fail "releases are for Linux x86_64, and this runner is $(uname -sm)."
sha256=${MUSTER_SHA256,,}
[[ $sha256 =~ ^[0-9a-f]{64}$ ]] || fail "the input sha256 must be 64 hexadecimal digits."

prefix=$RUNNER_TEMP/muster-$sha256
if [[ ! -d $prefix ]]; then
  partial=$(mktemp -d "$RUNNER_TEMP/muster.XXXXXX")
  trap 'rm -rf "$partial"' EXIT
  curl --fail --silent --show-error --location --retry 3 --output "$partial/archive" --url "$MUSTER_URL" ||
    fail "could not download $MUSTER_URL."
  [[ $(sha256sum <"$partial/archive") == "$sha256 "* ]] || fail "$MUSTER_URL does not have the given sha256."
  mkdir "$partial/files"
  tar -xzf "$partial/archive" -C "$partial/files"
  mv "$partial/files" "$prefix"
fi
echo "$prefix/bin" >>"$GITHUB_PATH"
