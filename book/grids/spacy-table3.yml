# The paper's Table 3 on spaCy's vectors. BioSpere's cells are those of Table 4, so every GAN
# trains one batch of eight runs, as it does there.
data: [spacy-en-de, spacy-en-fi, spacy-en-ro]
max_vocab: 10000
rows:
  - method: [vecmap, fast]
  - {method: [muse, adv-auto], settings: {align.restarts: 8}}
  - {method: biospere, seed: [0, 1, 2, 3, 4], settings: {align.restarts: 8, align.jump: 0}}
