#!/bin/sh
# Usage: build.sh SCHEDC VERSION. Prints the man page, whose options come from SCHEDC's own --help.
set -eu

here=$(dirname "$0")
help=$("$1" --help)
{
    printf '%s\n' "$help"
    for command in $(printf '%s\n' "$help" | sed -n 's/^  schedc \([a-z-]*\).*/\1/p'); do
        "$1" "$command" --help
    done
} | awk -v version="$2" -f "$here/help.awk" - "$here/schedc.1.in"
