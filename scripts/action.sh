#!/usr/bin/env bash
# The second step of action.yml.
set -euo pipefail

if [[ $INPUT_FAIL_ON != findings && $INPUT_FAIL_ON != failures ]]; then
  echo '::error title=shonin::fail-on must be "findings" or "failures".'
  exit 2
fi

out=$(mktemp -d "$RUNNER_TEMP/shonin.XXXXXX")
args=(--markdown "--repo=$INPUT_PATH" "--annotations=$out/annotations")
[[ -z $INPUT_BASE ]] || args+=("--base=$INPUT_BASE")
[[ -z $INPUT_TEST ]] || args+=("--test=$INPUT_TEST")
[[ -z $INPUT_SETUP ]] || args+=("--setup=$INPUT_SETUP")
while read -r setting; do
  [[ -z $setting ]] || args+=("--set=$setting")
done <<<"$INPUT_SET"

# Until the token comes again, the runner takes no line for a command. It reads its two streams in no fixed order,
# so everything goes to one.
token=$(node -p 'crypto.randomUUID()')
status=0
echo "::stop-commands::$token"
node "$GITHUB_ACTION_PATH/dist/shonin.js" verify "${args[@]}" 2>&1 >"$out/receipt.md" || status=$?
cat "$out/receipt.md"
printf '\n::%s::\n' "$token"

if [[ -s $out/receipt.md ]]; then
  cat "$out/annotations"
  cat "$out/receipt.md" >>"$GITHUB_STEP_SUMMARY"
else
  echo "::error title=shonin::There is no verdict. The log of this step says why."
fi
printf 'exit-code=%s\nreceipt=%s\n' "$status" "$out/receipt.md" >>"$GITHUB_OUTPUT"
[[ $status == 3 && $INPUT_FAIL_ON == failures ]] || exit "$status"
