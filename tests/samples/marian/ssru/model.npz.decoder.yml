relative-paths: false
models:
  - model.npz
vocabs:
  - vocab.spm
  - vocab.spm
beam-size: 12
normalize: 0
word-penalty: 0
mini-batch: 32
maxi-batch: 100
maxi-batch-sort: src