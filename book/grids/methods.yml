# The twelve baselines on the three small pairs, with their quick presets. `fast` and `biospere`
# have benchmarks of their own, with more seeds; this adds only the cell that those lack.
data: [word2vec-es-en, bert-en-de, mixed-en-fr]
rows:
  - {method: [procrustes, geomm, rcsls, dema], seeds: train}
  - method: [gromov-wasserstein, umh, wasserstein-procrustes, vecmap, icp, muse, sinkhorn, adv-auto]
  - {method: biospere, data: mixed-en-fr}
  # Our counterpart of the paper's Table 3, a limited vocabulary.
  - {method: [muse, vecmap, adv-auto, biospere, fast], data: word2vec-es-en, max_vocab: 2000}
