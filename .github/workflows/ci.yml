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
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Let root read the runner's checkout
        run: git config --system --add safe.directory '*'
      - run: .ci/run
