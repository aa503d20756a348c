name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates curl bzip2
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v3
        with: {init-shell: none}
      - run: tests/run
      - run: test "$(build/inferbudget --version)" = "inferbudget ${GITHUB_REF_NAME#v}"
      - run: tests/packages build
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.runner }}
          path: |
            build/packages/*.tar.gz
            build/packages/*.deb

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: {pattern: "packages-*", path: packages, merge-multiple: true}
      - name: Publish, and move the major version's tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd packages && sha256sum -- *) >SHA256SUMS
          echo "$(.ci/source-id)  source" >>SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md packages/* SHA256SUMS
          git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
