task: translate
data:
  languages: []
  prefix: ""
  encoding: ""
  max_length: 256
  max_length_ratio: none
  duplicates: keep
  overlap: keep
  train:
    generate: reverse
    pairs: 200
    min_length: 2
    max_length: 4
    symbols: 3
    seed: 1
  valid:
    generate: reverse
    pairs: 10
    min_length: 2
    max_length: 4
    symbols: 3
    seed: 1001
  test: none
vocabulary:
  type: bpe
  size: 8000
  shared: true
model:
  dropout: 0.1
  encoder:
    type: rnn
    cell: gru
    layers: 1
    dim: 4
    bidirectional: false
    reverse: false
  decoder:
    type: rnn
    cell: gru
    layers: 1
    dim: 4
    context: last
    feed_context: false
    attention: none
  tie_embeddings: target
  output_bias: false
training:
  updates: 1000000
  minutes: none
  epochs: none
  batch_tokens: 400
  micro_batch_tokens: 512
  precision: fp32
  label_smoothing: 0.1
  both_directions: 0
  optimizer: adamw
  beta1: 0.9
  beta2: 0.98
  epsilon: 1e-08
  weight_decay: 0.05
  clip_norm: 1
  averaging: 0.1
  learning_rate: 0.003
  schedule: linear
  warmup_updates: 150
  max_warmup_share: 0.25
  encoder_rate_share: 1
  freeze: [encoder]
  validation_updates: 20
  validation_beam: 1
  bleu_tokenizer: auto
  best_by: bleu
  patience: none
  evaluate_test: true
  log_updates: 20
  checkpoint_updates: 1000000
  seed: 1
decoding:
  beam: 5
  length_penalty: 1
  max_length: 1024
  max_length_ratio: 3
  split_sentences: auto
  protect: never
