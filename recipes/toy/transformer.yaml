# A Transformer, which finds each letter by its position.
extends: common.yaml
model:
  encoder: {type: transformer, layers: 2, dim: 64, ffn: 128, heads: 2}
  decoder: {type: transformer, layers: 2, dim: 64, ffn: 128, heads: 2}
