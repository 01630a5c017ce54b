name: Tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: .ci/run
  without-make:
    runs-on: ${{ matrix.system }}
    strategy:
      matrix:
        include:
          - {system: windows-latest, python: "3.14"}
          - {system: ubuntu-latest, python: "3.15"}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable ".[test]"
      - run: biospere demo --data toy
      - run: python -m pytest -m "not slow"
