# Binder's environment. postBuild installs the rest from pyproject.toml.
channels: [conda-forge]
dependencies:
  - python=3.14 # POT has no build for 3.15 yet
  - pytorch-cpu>=2.10
  - numpy>=2.5
  - pip
