# The paper's Table 3: the 10,000 most frequent words only.
data: [fasttext-en-de, fasttext-en-fi, fasttext-en-ro]
max_vocab: 10000
preset: paper
rows:
  - method: [muse, vecmap, adv-auto, biospere]
  - {method: fast, preset: quick}
