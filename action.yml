name: shonin verify
description: Runs a branch's tests and checks, and audits what a pass was bought with. It needs no agent or account.
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: What HEAD is compared with. Default is the pull request's base, or else the default branch.
  path:
    description: The repository's folder.
    default: "."
  test:
    description: The command that runs the tests, in place of the base's.
  setup:
    description: The command that installs dependencies, in place of the base's.
  set:
    description: More settings, one key=value a line.
  fail-on:
    description: With "findings", anything short of verified fails the step. With "failures", only tests and checks do.
    default: findings

outputs:
  exit-code:
    description: 0 if verified, 3 for findings or a weaker claim, 1 if the tests or a check fail.
    value: ${{ steps.verify.outputs.exit-code }}
  receipt:
    description: The path of the receipt, in Markdown.
    value: ${{ steps.verify.outputs.receipt }}

runs:
  using: composite
  steps:
    - name: Build shonin
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/start.mjs" --version

    - name: Verify
      id: verify
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base || github.event.pull_request.base.ref || github.event.merge_group.base_sha }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_SET: ${{ inputs.set }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
