name: Benchmark
on:
  push:
    branches: [main]
  pull_request:
    # "labeled" lets a reviewer accept an intended regression.
    types: [opened, synchronize, reopened, labeled]
  merge_group:

jobs:
  benchmark:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to record the default branch's runs
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@v7
      - run: ./benchmark --out results/
      - uses: OWNER/inferbudget@v1
        id: gate
        with: {budget: inferbudget.yaml, artifacts: results/}
      - uses: actions/upload-artifact@v7
        if: always() && steps.gate.outputs.reports != ''
        with:
          name: inferbudget
          path: ${{ steps.gate.outputs.reports }}
