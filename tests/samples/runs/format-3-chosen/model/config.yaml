format: 5
kind: translation
languages:
  source: ""
  target: ""
longest_source: 256
prefix: ""
split_sentences: true
model:
  dropout: 0.3
  encoder:
    type: transformer
    mixer: attention
    layers: 1
    dim: 4
    ffn: 8
    heads: 1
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
    dim: 4
    ffn: 8
    heads: 1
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
