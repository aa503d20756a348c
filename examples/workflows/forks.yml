# A fork's token cannot comment. This workflow gates and uploads the report; forks-comment.yml posts it.
name: Benchmark with forks
on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled]

jobs:
  benchmark:
    runs-on: ubuntu-latest
    permissions:
      contents: write # GitHub makes this read-only for a fork
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - run: ./benchmark --out results/
      - uses: OWNER/inferbudget@v1
        id: gate
        with: {artifacts: results/, comment: false}
      - uses: actions/upload-artifact@v7
        if: always() && steps.gate.outputs.json != ''
        with:
          name: inferbudget-report
          path: ${{ steps.gate.outputs.json }}
