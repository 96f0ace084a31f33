#!/usr/bin/env bash
# Runs the named fuzzers, or all, one on each core. An input that fails is kept in build-fuzz/found.
set -euo pipefail
cd "$(dirname "$0")/../.."
export G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1

fuzz() {
    local corpus=build-fuzz/corpus/$1 log=build-fuzz/$1.log
    mkdir -p "$corpus" build-fuzz/found
    if "build-fuzz/tests/fuzz/fuzz-$1" "$corpus" "tests/fuzz/seeds/$1" -timeout=10 \
        -max_total_time="${FUZZ_SECONDS:-600}" -artifact_prefix="build-fuzz/found/$1-" >"$log" 2>&1; then
        echo "ok   $1: $(tail -n 1 "$log")"
    else
        tail -n 60 "$log"
        echo "FAIL $1"
        return 1
    fi
}
export -f fuzz

names=("$@")
[ $# -gt 0 ] || mapfile -t names < <(ls tests/fuzz/seeds)
ninja -C build-fuzz --quiet "${names[@]/#/tests/fuzz/fuzz-}"
printf '%s\n' "${names[@]}" | xargs -P "$(nproc)" -I NAME bash -c 'fuzz NAME'
