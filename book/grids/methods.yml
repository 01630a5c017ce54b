# All fourteen methods on an easier pair than the paper's.
data: spacy-de-fr
max_vocab: 10000
rows:
  - {method: [procrustes, geomm, rcsls, dema], seeds: train}
  - method: [sinkhorn, icp, wasserstein-procrustes, gromov-wasserstein, muse, vecmap, umh, adv-auto, biospere, fast]
  # Two cells that chapter 1 and the README quote.
  - {method: procrustes, seeds: train, data: bert-en-de}
  - {method: vecmap, data: bert-en-de}
