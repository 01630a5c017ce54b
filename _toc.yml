format: jb-book
root: book/intro
parts:
  - caption: The paper
    chapters:
      - file: notebooks/01_shape
      - file: notebooks/02_align
      - file: notebooks/03_correspond
      - file: notebooks/04_transform
      - file: notebooks/05_generate
      - file: notebooks/06_evaluation
      - file: notebooks/07_ablation
    numbered: 1
  - caption: Beyond it
    chapters:
      - file: notebooks/08_beyond
      - file: notebooks/09_your_vectors
      - file: notebooks/10_failure
      - file: notebooks/11_methods
      - file: notebooks/12_sentences
    numbered: 1
  - caption: Companions
    chapters:
      - file: book/explorer
      - file: book/glossary
      - file: book/notation
      - file: book/unclear
      - file: book/claims
      - file: book/figures
      - file: book/teaching
      - file: book/bibliography
  - caption: Reference
    chapters:
      - file: book/reference/installing
      - file: book/reference/library
      - file: book/reference/command
      - file: book/reference/formats
      - file: book/reference/settings
      - file: book/reference/running
      - file: book/reference/migrating
