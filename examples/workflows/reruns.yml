name: Benchmark in pairs
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

jobs:
  benchmark:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 2}
      - run: git worktree add "$RUNNER_TEMP/base" HEAD^1
      - uses: OWNER/inferbudget@v1
        with:
          command: ./benchmark --out "$INFERBUDGET_OUT"
          baseline-command: cd "$RUNNER_TEMP/base" && ./benchmark --out "$INFERBUDGET_OUT"
          max-runs: 20
