# A pretrained BERT under a new Transformer decoder. First:
#   tolk import sentence-transformers/all-MiniLM-L6-v2 --out runs/minilm
# With model.encoder.pretrained set to false, the same encoder starts from random weights.
extends: common.yaml
vocabulary: {size: 6000, shared: false}
model:
  encoder: {type: bert, from: ../../runs/minilm}
  decoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4}
training:
  epochs: 2
  batch_tokens: 1000
  learning_rate: 0.003
  encoder_rate_share: 0.1
