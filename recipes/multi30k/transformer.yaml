# The Transformer (Vaswani et al. 2017), at the size that Wu et al. (2021) call tiny.
extends: common.yaml
model:
  encoder: {type: transformer, layers: 4, dim: 128, ffn: 256, heads: 4, norm: pre}
  decoder: {type: transformer, layers: 4, dim: 128, ffn: 256, heads: 4, norm: pre}
  dropout: 0.1
training: {learning_rate: 0.006}
