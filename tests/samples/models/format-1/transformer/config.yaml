format: 1
languages:
  source: en
  target: de
longest_source: 40
model:
  dropout: 0
  encoder:
    type: transformer
    layers: 1
    dim: 16
    ffn: 32
    heads: 2
    norm: pre
  decoder:
    type: transformer
    layers: 1
    dim: 16
    ffn: 32
    heads: 2
    norm: pre
  tie_embeddings: all
decoding:
  beam: 5
  length_penalty: 1
  max_length: 1024
  max_length_ratio: 3
