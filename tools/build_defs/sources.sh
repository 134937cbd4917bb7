# shellcheck shell=bash
# Enters the project's root, puts the pinned linters on PATH and lists the sources by language.
# shellcheck disable=SC2034  # The scripts that source this one read the lists.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
PATH=$(third_party/conda/provision.sh linters)/bin:$PATH

# Files that git tracks or would track, except those that were deleted.
list_files() {
  local file
  git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    [[ ! -e $file ]] || echo "$file"
  done
}

mapfile -t cc_files < <(list_files '*.cc' '*.h')
mapfile -t starlark_files < <(list_files WORKSPACE '*.bazel' '*.BUILD' '*.bzl')
mapfile -t shell_files < <(git grep --untracked -lE '^#(!/usr/bin/env bash| shellcheck shell=)' -- ':!*.cc' ':!*.txt')
