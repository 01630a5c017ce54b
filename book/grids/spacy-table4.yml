# The paper's Table 4 on spaCy's vectors. Each seed trains one batch of eight runs to its end, since
# stopping at the jump would hide how far each kind of training gets. The biospere rows share it.
data: [spacy-en-de, spacy-en-ro, spacy-en-fi]
max_vocab: 10000
seed: [0, 1, 2, 3, 4]
method: biospere
rows:
  - {name: BioSpere, settings: &batch {align.restarts: 8, align.jump: 0}}
  - {name: MUSE GAN, method: muse, settings: {<<: *batch, muse.rounds: 0}}
  - {name: CycleGAN, settings: {<<: *batch, refine.kind: none}}
  - {name: CycleGAN + Procrustes, settings: {<<: *batch, refine.kind: procrustes}}
  - {name: CycleGAN + Sym-Wh., settings: {<<: *batch, transform.steps: 0}}
  - {name: Bad-GAN, settings: {<<: *batch, align.choice: halfway, refine.kind: none}}
  - {name: BioSpere with Bad-GAN, settings: {<<: *batch, align.choice: halfway}}
  # Two claims of sections 2.2 and 2.5, for which the paper gives no figures.
  - name: CycleGAN by MUSE's criterion
    data: [spacy-en-de, spacy-en-ro]
    settings: {<<: *batch, align.choice: one-way, refine.kind: none}
  - name: Sym-Wh. from one map
    data: [spacy-en-de, spacy-en-ro]
    settings: {<<: *batch, transform.steps: 0, refine.two_way: false}
