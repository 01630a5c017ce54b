name: The paper profile on a GPU
on: workflow_dispatch
permissions:
  contents: read
jobs:
  book:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 2880
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: make .venv/has-book
      - run: .venv/bin/biospere book --profile paper -p device cuda
      - uses: actions/upload-artifact@v4
        with:
          name: book-paper-profile
          path: _build/html
