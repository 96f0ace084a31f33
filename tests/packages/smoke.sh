#!/bin/bash
# Tries an installed Trestle with nothing but Bash, so that it runs on every platform.
#
#   tests/packages/smoke.sh [--keychain] COMMAND...
#
# With --keychain it saves a connection named smoke-test, with a password, and removes it.
set -euo pipefail
keychain=
if [ "$1" = --keychain ]; then
    keychain=yes
    shift
fi

# Shows stdin, and fails unless it holds $1.
expect() {
    local text
    text=$(cat)
    echo "$text"
    [[ $text == *"$1"* ]] || { echo "smoke.sh: expected $1" >&2 && exit 1; }
}

"$@" --version | expect 'trestle '
"$@" demo | expect db_query_read_only
"$@" config generic | expect '"command"'
"$@" call --demo db_query_read_only "sql=SELECT 'Zo' || char(235)" | expect Zoë

if [ -n "$keychain" ]; then
    echo test-only | "$@" connection add smoke-test postgres://nobody@127.0.0.1:1/none --password-stdin |
        expect keychain
    "$@" connection remove smoke-test
fi
