# The shortest way that we found to 30 BLEU on validation: half the layers and pieces of transformer.yaml,
# Muon, and no dropout, which so short a run does not need. It does not share the others' vocabulary and budget.
extends: common.yaml
vocabulary: {size: 4000}
model:
  encoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4, norm: pre}
  decoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4, norm: pre}
  dropout: 0
training:
  updates: 1000
  batch_tokens: 1200
  optimizer: muon
  learning_rate: 0.007
  warmup_updates: 30
