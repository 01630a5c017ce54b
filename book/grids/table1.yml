# The paper's Table 1: well-resourced languages, 200,000 fastText words, published settings.
data: [fasttext-en-es, fasttext-en-de, fasttext-en-fr, fasttext-en-ru]
preset: paper
rows:
  - {method: [procrustes, geomm, rcsls], seeds: train}
  - {method: dema, seeds: identical}
  - method: [sinkhorn, icp, wasserstein-procrustes, gromov-wasserstein, muse, vecmap, umh, adv-auto, biospere]
  - {method: fast, preset: quick}
