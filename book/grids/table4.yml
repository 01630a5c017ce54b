# The paper's Table 4: the stages one at a time, and a deliberately poor checkpoint.
data: [fasttext-en-de, fasttext-en-fi, fasttext-en-ro]
method: biospere
preset: paper
rows:
  - {name: MUSE GAN, method: muse, settings: {muse.rounds: 0}}
  - {name: CycleGAN, settings: {refine.kind: none}}
  - {name: CycleGAN + Procrustes, settings: {refine.kind: procrustes}}
  - {name: CycleGAN + Sym-Wh., settings: {transform.steps: 0}}
  - {name: BioSpere}
  - {name: Bad-GAN, settings: {align.choice: halfway, refine.kind: none}}
  - {name: BioSpere with Bad-GAN, settings: {align.choice: halfway}}
