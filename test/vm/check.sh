#!/usr/bin/env bash
# Usage: test/vm/check.sh [conformance] [fallback] [task]
# Checks containment on real systemd, each check in a VM of its own (see run.sh). The default is all three.
set -euo pipefail
cd "$(dirname "$0")/../.."

job=$(mktemp -d)
output=$(mktemp)
trap 'rm -rf "$job" "$output"' EXIT

fail() {
  echo "$1" >&2
  exit 1
}

# bundle SOURCE
bundle() {
  npx esbuild "$1" --bundle --platform=node --format=esm --log-level=warning \
    --banner:js='import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);' \
    --outfile="$job/$(basename "$1" .ts).mjs"
}

# boot TITLE COMMAND
boot() {
  local started=$SECONDS
  printf '\n-- %s\n' "$1"
  echo "$2" >"$job/run.sh"
  # A count in the usual wording would be taken for the test suite's total.
  test/vm/run.sh "$job" | sed -uE 's/^([0-9]+) passed, ([0-9]+) failed$/Cases that hold: \1. Cases that do not: \2./' |
    tee "$output"
  echo "Took $((SECONDS - started)) s."
}

conformance() {
  bundle packages/host/src/run/testing/standalone.ts
  boot "The conformance suite on systemd" "node standalone.mjs systemd"
}

fallback() {
  bundle packages/host/src/run/testing/standalone.ts
  VM_MEMORY_CONTROLLER=off boot "The same without the memory controller" "node standalone.mjs watchdog"
  grep -q "has no memory controller" "$output" || fail "Expected the runner to name the missing memory controller."
}

task() {
  npm run --silent build
  cp -r dist package.json test/support/stand-in-agent.mjs "$job"
  bundle test/vm/out-of-memory-task.ts
  VM_MEMORY=3G boot "A task whose tests run out of memory" \
    "node out-of-memory-task.mjs /job/dist/shonin.js /job/stand-in-agent.mjs"
}

(($#)) || set -- conformance fallback task
for check; do
  case $check in
    conformance | fallback | task) "$check" ;;
    *) fail "Expected conformance, fallback or task; got \"$check\"." ;;
  esac
done
