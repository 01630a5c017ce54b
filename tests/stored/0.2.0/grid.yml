data: toy
max_vocab: 600
rows:
  - seed: [0, 1]
  - {method: procrustes, seeds: train, name: supervised}
