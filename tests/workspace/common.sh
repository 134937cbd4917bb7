# shellcheck shell=bash
# Enters a copy of examples/adoption, for the tests that use Muster from another workspace.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
bazel() { "$root/tools/bazel" --output_base="$scratch/output" "$@"; }
trap 'bazel shutdown; chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cp -R "$root/examples/adoption" "$scratch/user"
cd "$scratch/user" || exit

# usage: copy_from_manual FOLDER FILE...
copy_from_manual() {
  local file
  for file in "${@:2}"; do
    sed -n "\|^# $1/$file\$|,/^\`\`\`/p" "$root/docs/adopting.md" | sed '$d' |
      sed "s|GIT_URL|file://$root|; s|COMMIT|$(git -C "$root" rev-parse HEAD)|" >"$file"
  done
}

expect() {
  grep -qF -- "$1" "$2" && return
  cat "$2"
  echo "FAILED: expected $1 in the above." >&2
  exit 1
}
