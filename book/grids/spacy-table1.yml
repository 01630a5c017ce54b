# The paper's Table 1 on spaCy's vectors, with the quick presets.
data: [spacy-en-es, spacy-en-de, spacy-en-fr, spacy-en-ru]
max_vocab: 20000
rows:
  - {method: [procrustes, geomm, rcsls], seeds: train}
  - {method: dema, seeds: identical}
  - method: [sinkhorn, icp, wasserstein-procrustes, gromov-wasserstein, vecmap, umh, fast]
  - {method: [muse, adv-auto, biospere]}
