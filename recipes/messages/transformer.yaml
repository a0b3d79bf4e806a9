# A Transformer, shallow enough to learn something in two minutes.
extends: common.yaml
model:
  encoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4}
  decoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4}
training: {learning_rate: 0.005}
