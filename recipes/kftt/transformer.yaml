# The Transformer (Vaswani et al. 2017).
extends: common.yaml
model:
  encoder: {type: transformer, layers: 4, dim: 128, ffn: 416, heads: 4}
  decoder: {type: transformer, layers: 2, dim: 128, ffn: 416, heads: 4}
training: {learning_rate: 0.004}
