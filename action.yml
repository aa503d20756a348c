name: inferbudget
description: Fail the pull request that makes inference slower, larger or numerically worse.
branding: {icon: activity, color: blue}

inputs:
  budget:
    description: The budget file.
    default: inferbudget.yaml
  working-directory:
    description: The folder that the paths and commands start from, inside the checkout. Give it for a checkout with a path.
    default: .
  artifacts:
    description: Files, folders or globs that together are one run; one on each line.
  runs:
    description: Instead of artifacts, independent repetitions; one file, folder or glob on each line.
  command:
    description: Instead of artifacts, a shell command that leaves one run in $INFERBUDGET_OUT. It is rerun where one run leaves doubt.
  baseline-command:
    description: The same for the base, to run in pairs with command. Without it the baseline is the history.
  max-runs:
    description: Runs a side for command, at most.
    default: "10"
  timeout:
    description: Seconds for all runs of command together.
    default: "3600"
  key:
    description: The runner or matrix job. Each key has its own history and comment.
  strict:
    description: Fail when a check is inconclusive, and treat a missing baseline as an error.
    default: "false"
  branch:
    description: The branch that holds the history.
    default: inferbudget-history
  accept-label:
    description: The pull request label that accepts a regression.
    default: accept-regression
  comment:
    description: Whether to comment on pull requests.
    default: "true"
  token:
    description: The token for the comment, and for the history if the checkout has no credentials of its own.
    default: ${{ github.token }}
  author:
    description: The login that the token comments as, if it is a GitHub App's.
  binary:
    description: An inferbudget that is already on the runner.
  install-only:
    description: Only put inferbudget on the PATH.
    default: "false"

outputs:
  verdict:
    description: pass, fail or error.
    value: ${{ steps.gate.outputs.verdict }}
  complete:
    description: true if every check was judged in full, with nothing inconclusive, skipped, accepted or warned of.
    value: ${{ steps.gate.outputs.complete }}
  reports:
    description: The folder with all the reports.
    value: ${{ steps.gate.outputs.reports }}
  json:
    description: The JSON report's path.
    value: ${{ steps.gate.outputs.json }}
  junit:
    description: The JUnit report's path.
    value: ${{ steps.gate.outputs.junit }}
  markdown:
    description: The Markdown report's path.
    value: ${{ steps.gate.outputs.markdown }}
  html:
    description: The HTML report's path.
    value: ${{ steps.gate.outputs.html }}

runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/find-binary"'
      env:
        BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - id: restore
      if: steps.find.outputs.cache-key != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.find.outputs.prefix }}
        key: ${{ steps.find.outputs.cache-key }}

    # No hosted runner has GCC 16, so the build takes it from conda-forge.
    - if: steps.find.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: mamba-org/setup-micromamba@v3
      with: {init-shell: none}

    - id: build
      if: steps.find.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/build-binary" "$PREFIX"'
      env:
        PREFIX: ${{ steps.find.outputs.prefix }}

    # Saved now, because a cache's own last step does not run once the gate has failed the job.
    - if: steps.build.outcome == 'success' && steps.find.outputs.may-save == 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.find.outputs.prefix }}
        key: ${{ steps.find.outputs.cache-key }}

    - id: gate
      if: inputs.install-only != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/gate"'
      env:
        BINARY: ${{ steps.find.outputs.binary }}
        FOLDER: ${{ inputs.working-directory }}
        BUDGET: ${{ inputs.budget }}
        ARTIFACTS: ${{ inputs.artifacts }}
        RUNS: ${{ inputs.runs }}
        COMMAND: ${{ inputs.command }}
        BASELINE_COMMAND: ${{ inputs.baseline-command }}
        MAX_RUNS: ${{ inputs.max-runs }}
        TIMEOUT: ${{ inputs.timeout }}
        KEY: ${{ inputs.key }}
        STRICT: ${{ inputs.strict }}
        BRANCH: ${{ inputs.branch }}
        ACCEPT_LABEL: ${{ inputs.accept-label }}
        COMMENT: ${{ inputs.comment }}
        AUTHOR: ${{ inputs.author }}
        GITHUB_TOKEN: ${{ inputs.token }}
