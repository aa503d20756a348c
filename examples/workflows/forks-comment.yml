# Runs from the default branch with a token that can write, so it never checks out or runs the pull request's code.
# The report is only data: it is validated and rendered again, and the pull request is looked up by its head.
name: Benchmark comment
on:
  workflow_run:
    workflows: [Benchmark with forks]
    types: [completed]

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    permissions:
      actions: read # for the report, and to see which head a label was given to
      pull-requests: write
    steps:
      # This job cannot save to the cache. It takes the release, or the build that the default branch cached, or builds.
      - uses: OWNER/inferbudget@v1
        with: {install-only: true}
      - uses: actions/download-artifact@v8
        with:
          name: inferbudget-report
          path: ${{ runner.temp }}/untrusted
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: inferbudget comment "$RUNNER_TEMP/untrusted/report.json" --key default
        env:
          GITHUB_TOKEN: ${{ github.token }}
