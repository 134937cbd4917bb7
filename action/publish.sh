#!/usr/bin/env bash
# usage: publish.sh ARCHIVE
# Makes a release of the tag being built, with the sha256 that users of the action pin.
set -euo pipefail

unpacked=$(mktemp -d)
trap 'rm -rf "$unpacked"' EXIT
tar -xzf "$1" -C "$unpacked"
version=$("$unpacked/bin/muster-gather" --version)
if [[ v${version##* } != "$GITHUB_REF_NAME" ]]; then
  echo "muster: the tag is $GITHUB_REF_NAME, but lib/base/version.h says ${version##* }." >&2
  exit 2
fi
sha256=$(sha256sum <"$1")
gh release create "$GITHUB_REF_NAME" "$1" --verify-tag --title "Muster $GITHUB_REF_NAME" \
  --notes "For Linux x86-64. The sha256 of muster.tar.gz is \`${sha256%% *}\`."
