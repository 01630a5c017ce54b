name: A grid of one chapter on GPU runners
on: workflow_dispatch
permissions:
  contents: read
jobs:
  run:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 1440
    strategy:
      fail-fast: false
      matrix:
        seed: [0, 1, 2, 3]
        data: [fasttext-en-de, fasttext-en-es, fasttext-en-fr]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: make .venv/has-book && .venv/bin/biospere lab grid --no-open
      - run: >-
          .venv/bin/papermill grid/05_generate.ipynb ${{ matrix.data }}-${{ matrix.seed }}.ipynb
          -p data ${{ matrix.data }} -p seed ${{ matrix.seed }} -p device cuda
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.data }}-${{ matrix.seed }}
          path: "*.ipynb"
  collect:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/download-artifact@v4
        with:
          path: runs
          merge-multiple: true
      - run: make .venv/has-book && .venv/bin/biospere collect runs/*.ipynb --out runs.csv
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: runs
          path: runs.csv
