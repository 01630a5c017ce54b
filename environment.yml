# conda env create -f environment.yml
# conda picks torch's CPU build where there is no GPU. The other dependencies are in pyproject.toml.
name: biospere
channels: [conda-forge]
dependencies:
  - python=3.14 # POT has no build for 3.15 yet
  - pytorch>=2.10
  - numpy>=2.5
  - pip
  - pip:
      - --editable .[lab,sweep]
