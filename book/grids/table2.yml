# The paper's Table 2: morphologically rich and low-resource languages.
data: [fasttext-en-fi, fasttext-en-he, fasttext-en-ro]
preset: paper
rows:
  - method: [muse, vecmap, adv-auto, biospere]
  - {method: fast, preset: quick}
