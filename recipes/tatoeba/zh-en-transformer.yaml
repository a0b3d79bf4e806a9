# Chinese to English, with a Transformer.
extends: common.yaml
data:
  languages: [zh, en]
  train: {file: cmn.txt, columns: [2, 1]}
vocabulary: {size: 4000, shared: false}
model:
  encoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
  decoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
training: {epochs: 12, batch_tokens: 1000, learning_rate: 0.004}
