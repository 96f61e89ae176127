name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: golang:1.26-bookworm # the lab builds its hosts from this system's Debian 12 sources
      # Lab hosts need namespaces, mounts and control groups. --init reaps the daemons that tests end.
      options: --privileged --init
      # Their roots are overlays, whose upper half cannot lie on the container's own overlay.
      volumes: [/var/tmp]
    env:
      XDG_CACHE_HOME: /var/cache/ci
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Let root read the runner's checkout
        run: git config --system --add safe.directory '*'
      - name: Find the month, after which the caches are made anew
        id: month
        run: date +month=%Y-%m >>"$GITHUB_OUTPUT"
      - name: Cache the linter and the environment
        uses: actions/cache@v4
        with:
          path: /var/cache/ci/fixpoint-ci
          key: tools-${{ steps.month.outputs.month }}-${{ hashFiles('.ci/run') }}
      - name: Cache Go's modules and builds
        uses: actions/cache@v4
        with:
          path: |
            /go/pkg/mod
            /var/cache/ci/go-build
            /var/cache/ci/golangci-lint
          key: go-${{ steps.month.outputs.month }}-${{ hashFiles('go.sum', '.ci/run') }}
      - name: Cache the lab's bases
        uses: actions/cache@v4
        with:
          path: |
            /var/tmp/fixpoint-lab/base
            /var/tmp/fixpoint-lab/base.ready
            /var/tmp/fixpoint-lab/key*
            /var/tmp/fixpoint-lab/repo
            /var/tmp/fixpoint-lab/kinds
          key: lab-${{ steps.month.outputs.month }}-${{ hashFiles('tools/lab', 'tools/hosts/*') }}
      - run: .ci/run
