# Runs .ci/run, which installs all that it needs.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    # The formatter and the linters are those of Debian 12.
    container:
      image: debian:12
      options: --shm-size 4g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # It installs PyTorch for the tests.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
