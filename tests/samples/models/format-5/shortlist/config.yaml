format: 5
kind: translation
languages:
  source: en
  target: de
longest_source: 40
prefix: ""
split_sentences: true
model:
  dropout: 0
  encoder:
    type: transformer
    mixer: attention
    layers: 1
    dim: 16
    ffn: 32
    heads: 2
    head_dim: auto
    activation: relu
    norm_epsilon: 1e-05
    kv_heads: auto
    attention_dropout: 0
    norm: pre
    norm_type: layer
    gated: false
    biases: true
    scale_attention: true
    scale_embedding: true
    positions: sinusoidal
  decoder:
    type: transformer
    mixer: attention
    layers: 1
    dim: 16
    ffn: 32
    heads: 2
    head_dim: auto
    activation: relu
    norm_epsilon: 1e-05
    kv_heads: auto
    attention_dropout: 0
    norm: pre
    norm_type: layer
    gated: false
    biases: true
    scale_attention: true
    scale_embedding: true
    positions: sinusoidal
    zero_start: false
    scale_output: false
  tie_embeddings: all
  output_bias: false
decoding:
  beam: 5
  length_penalty: 1
  max_length: 1024
  max_length_ratio: 3
shortlist: true
