# An easier pair than those of spacy-table1, for the methods that train no GAN of MUSE's kind.
data: spacy-de-fr
max_vocab: 10000
rows:
  - {method: [procrustes, geomm, rcsls, dema], seeds: train}
  - method: [sinkhorn, icp, wasserstein-procrustes, gromov-wasserstein, vecmap, umh, fast]
  # Two cells that chapter 1 and the README quote.
  - {method: procrustes, seeds: train, data: bert-en-de}
  - {method: vecmap, data: bert-en-de}
