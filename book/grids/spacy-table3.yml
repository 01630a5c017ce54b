# The paper's Table 3 on spaCy's vectors. Each GAN trains one batch of eight runs, as in Table 4.
data: [spacy-en-de, spacy-en-fi, spacy-en-ro]
max_vocab: 10000
rows:
  - {method: [muse, adv-auto], settings: &batch {align.restarts: 8, align.jump: 0}}
  - {method: biospere, seed: [0, 1, 2, 3, 4], settings: *batch}
  - method: [vecmap, fast]
