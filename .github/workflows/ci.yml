name: CI
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates curl bzip2
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v3
        with: {init-shell: none}
      - run: .ci/run
