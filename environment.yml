# conda env create -f environment.yml
# The dependencies are stated in pyproject.toml.
name: biospere
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --editable .[lab,sweep]
