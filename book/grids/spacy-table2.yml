# The paper's Table 2 on spaCy's vectors, which have no Hebrew.
data: [spacy-en-fi, spacy-en-ro]
max_vocab: 20000
rows:
  - method: [vecmap, fast]
  - {method: [muse, adv-auto, biospere]}
