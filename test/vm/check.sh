#!/usr/bin/env bash
# Usage: test/vm/check.sh [conformance] [fallback] [task]
# Checks containment on real systemd, each check in a VM of its own (see run.sh). The default is all three.
set -euo pipefail
cd "$(dirname "$0")/../.."
export VM_TIMEOUT=${VM_TIMEOUT:-600}
SECONDS=0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$1" >&2
  exit 1
}

conformance() {
  bundle packages/host/src/run/testing/standalone.ts
  boot "node standalone.mjs systemd"
}

fallback() {
  bundle packages/host/src/run/testing/standalone.ts
  # The watchdog's other cases do not depend on the controller, and run at full speed in `npm test`.
  VM_MEMORY_CONTROLLER=off boot "node standalone.mjs watchdog --memory"
  grep -q "has no memory controller" "$job.log" || fail "Expected the runner to name the missing memory controller."
}

task() {
  npm run --silent build
  cp -r dist package.json test/support/stand-in-agent.mjs "$job"
  bundle test/vm/out-of-memory-task.ts
  VM_MEMORY=3G boot "node out-of-memory-task.mjs /job/dist/shonin.js /job/stand-in-agent.mjs"
}

# bundle SOURCE
bundle() {
  npx esbuild "$1" --bundle --platform=node --format=esm --log-level=warning \
    --banner:js='import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);' \
    --outfile="$job/$(basename "$1" .ts).mjs"
}

# boot COMMAND
boot() {
  echo "$1" >"$job/run.sh"
  test/vm/run.sh "$job"
}

(($#)) || set -- conformance fallback task
for check; do
  [[ $check =~ ^(conformance|fallback|task)$ ]] || fail "Expected conformance, fallback or task; got \"$check\"."
done

# A VM keeps one core busy for about two minutes, so they run side by side.
declare -A pids
for check; do
  job=$scratch/$check
  mkdir "$job"
  "$check" &>"$job.log" &
  pids[$check]=$!
done

failures=()
for check; do
  wait "${pids[$check]}" || failures+=("$check")
  printf '\n-- %s\n' "$check"
  # A count in the usual wording would be taken for the test suite's total.
  sed -E 's/^([0-9]+) passed, ([0-9]+) failed$/Cases that hold: \1. Cases that do not: \2./' "$scratch/$check.log"
done
printf '\nTook %s s.\n' "$SECONDS"
((${#failures[@]} == 0)) || fail "These checks do not hold: ${failures[*]}."
