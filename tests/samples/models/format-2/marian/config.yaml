format: 2
kind: translation
languages:
  source: en
  target: deu
longest_source: 39
prefix: ">>deu<<"
split_sentences: true
model:
  dropout: 0
  encoder:
    type: transformer
    layers: 1
    dim: 6
    ffn: 7
    heads: 2
    head_dim: auto
    activation: swish
    norm_epsilon: 1e-05
    norm: post
    norm_type: layer
    gated: false
    biases: true
    scale_attention: true
    scale_embedding: true
    positions: sinusoidal
  decoder:
    type: transformer
    layers: 2
    dim: 6
    ffn: 5
    heads: 2
    head_dim: auto
    activation: swish
    norm_epsilon: 1e-05
    norm: post
    norm_type: layer
    gated: false
    biases: true
    scale_attention: true
    scale_embedding: true
    positions: sinusoidal
    zero_start: true
    scale_output: false
  tie_embeddings: all
  output_bias: true
decoding:
  beam: 1
  length_penalty: 1
  max_length: 38
  max_length_ratio: 3
