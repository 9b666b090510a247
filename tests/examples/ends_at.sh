#!/bin/sh
# Checks the last line of taylor_green: ends_at.sh TIME ENERGY TOLERANCE ENSTROPHY TOLERANCE COMMAND...
set -eu
wanted="$1 $2 $3 $4 $5"
shift 5
output=$("$@")
printf '%s\nwanted: %s\n' "$output" "$wanted"
echo "$(echo "$output" | tail -n 1) $wanted" | LC_ALL=C awk '
    function near(found, value, tolerance) {
        return found ~ /^[0-9.]+$/ && (found - value) ^ 2 <= tolerance ^ 2
    }
    { exit !(NF == 9 && near($1, $5, 0) && near($2, $6, $7) && near($3, $8, $9)) }'
