# English to French, with a Transformer.
extends: common.yaml
data:
  languages: [en, fr]
  train: {file: fra.txt.gz}
vocabulary: {size: 8000, shared: true}
model:
  encoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
  decoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
training: {epochs: 5, learning_rate: 0.004}
