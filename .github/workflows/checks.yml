name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: ${{ matrix.targets }} on ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11"]
        targets: [lint docs, test demo, test-slow, test-neural, test-bounds test-arm, test-wheel]
        include:
          - python: "3.15"
            targets: test
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: contains(matrix.targets, 'test-arm')
        run: sudo apt-get update && sudo apt-get install --yes qemu-user binutils-aarch64-linux-gnu
      - run: make ${{ matrix.targets }}
