#!/usr/bin/env bash
# usage: dist.sh ARCHIVE TAR GZIP OBJDUMP STRIP GPL BUNDLED FILE...
# The FILEs are the tools, the libraries that they may load, and licences.
set -euo pipefail
archive=$1 tar=$2 gzip=$3 objdump=$4 strip=$5 gpl=$6 bundled=$7
shift 7
stage=$archive.stage
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage"/{bin,lib,licenses/gcc}

declare -A available
for file; do
  case $file in
    */licenses/benchmark-* | */licenses/gmock-* | */licenses/gtest-*) ;; # Only tests use these.
    */env/licenses/*) install -D "$file" "$stage/licenses/${file#*/env/licenses/}" ;;
    */env/share/licenses/*) install -D "$file" "$stage/licenses/gcc/${file#*/env/share/licenses/}" ;;
    *.so | *.so.*) available[${file##*/}]=$file ;;
    */muster) cp "$file" "$stage/bin/" ;;
    *) cp "$file" "$stage/bin/muster-${file##*/}" ;;
  esac
done
# GCC's runtime packages hold only their exception to this licence.
cp "$gpl" "$stage/licenses/gcc/COPYING"

# conda writes the folder that it installs into over some libraries' default paths, and pads each
# with NULs. Left in, it would differ between builders, and users would load settings from it.
without_install_folder() {
  local -x LC_ALL=C
  local neutral=/nonexistent folder pattern padding
  folder=$(realpath "$1")
  folder=${folder%/lib/*}
  pattern=$(printf %s "$folder" | sed 's|[][\/.*^$]|\\&|g')
  printf -v padding '%*s' $((${#folder} - ${#neutral})) ''
  sed --null-data ":next; s/$pattern\(.*\)/\\$neutral\1${padding// /\\x00}/; t next" "$1"
}

# What is not available is part of glibc, and comes from the host.
add_needed() {
  local needed name
  needed=$("$objdump" --private-headers "$1" | sed -n 's/^ *NEEDED *//p')
  for name in $needed; do
    [[ -v available[$name] && ! -e $stage/lib/$name ]] || continue
    without_install_folder "${available[$name]}" >"$stage/lib/$name"
    add_needed "$stage/lib/$name"
  done
}
for tool in "$stage"/bin/*; do add_needed "$tool"; done

find "$stage" -type f -exec chmod 644 {} +
"$strip" --strip-unneeded "$stage"/{bin,lib}/*
chmod 755 "$stage"/bin/*
for name in $bundled; do ln --force "$stage/bin/muster" "$stage/bin/muster-$name"; done
LC_ALL=C "$tar" --create --directory="$stage" --sort=name --mtime=@0 --owner=0 --group=0 \
  --numeric-owner --mode=u+rwX,go=rX bin lib licenses | "$gzip" --best --no-name >"$archive"
