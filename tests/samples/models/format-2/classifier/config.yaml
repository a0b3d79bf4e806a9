format: 2
kind: encoder
model:
  dropout: 0
  encoder:
    type: bert
    layers: 1
    dim: 6
    ffn: 7
    heads: 2
    head_dim: auto
    activation: relu
    norm_epsilon: 1e-12
    max_positions: 40
    segments: 2
heads:
  pooler: true
  masked_words: false
  next_sentence: false
labels:
  - no
  - yes
  - "can't say: 1"
pooling: cls
normalize: false
