#!/usr/bin/env bash
# usage: fit.sh FORMAT BYTES FILE
# Prints a tool's output as Markdown of at most BYTES.
set -euo pipefail

markdown=$3
if [[ $1 != markdown ]]; then
  # No text can end an indented code block, as it could a fenced one. A lone CR starts a line too.
  markdown=$3.block
  LC_ALL=C sed 's/\r$//; s/\r/&    /g; s/^/    /' "$3" >"$markdown"
fi
if (($(wc -c <"$markdown") <= $2)); then
  cat "$markdown"
  exit
fi

# The note comes first, since the cut may leave a fold or a code block open.
note=$'**Cut to fit.** The job\'s log has everything.\n\n'
printf %s "$note"
head -c "$(($2 - ${#note}))" "$markdown" | if [[ $1 == markdown ]]; then
  # Half a line could leave a name outside its backticks.
  LC_ALL=C sed '$d'
else
  # The cut may have split the last UTF-8 character.
  LC_ALL=C sed -E '$s/[\xc0-\xff][\x80-\xbf]*$//'
fi
