#!/bin/sh
# A program succeeds, and prints the same on 1, 3 and 4 ranks: same_output.sh LAUNCHER COMMAND...
# shellcheck disable=SC2086 # the launcher is several words
set -eu
launcher=$1
shift
"$1" --version
expected=$($launcher 1 "$@")
echo "$expected"
for ranks in 3 4; do
    actual=$($launcher $ranks "$@")
    [ "$actual" = "$expected" ] || { echo "but on $ranks ranks: $actual" && exit 1; }
done
