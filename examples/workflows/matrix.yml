name: Benchmark matrix
on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: write
  pull-requests: write

jobs:
  # Different machines: each has a key, and so a history and a comment of its own.
  each-runner:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - run: ./benchmark --out results/
      - uses: OWNER/inferbudget@v1
        with:
          artifacts: results/
          key: ${{ matrix.runner }}

  # Parts of one run: each makes a snapshot, and one job judges them together.
  shard:
    strategy:
      matrix:
        shard: [0, 1, 2, 3]
    runs-on: ubuntu-latest
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v7
      - run: ./benchmark --shard "$SHARD" --out results/
      - uses: OWNER/inferbudget@v1
        with: {install-only: true}
      - run: inferbudget snapshot results/ -o "shard-$SHARD.json"
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  all-shards:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: {pattern: "shard-*", path: snapshots, merge-multiple: true}
      - uses: OWNER/inferbudget@v1
        with: {artifacts: snapshots/, key: shards}
