# A larger Transformer for four hours on two cores, aimed at the 21.6 BLEU that a 6-layer, 512-wide LSTM has on this
# test set (SentencePiece's doc/experiments.md). It has not been trained to the end, so no BLEU is claimed.
extends: common.yaml
vocabulary: {size: 8000}
model:
  encoder: {type: transformer, layers: 5, dim: 256, ffn: 768, heads: 8, positions: rope}
  decoder: {type: transformer, layers: 2, dim: 256, ffn: 768, heads: 8, positions: rope}
  dropout: 0.05
training:
  cpu_minutes: none
  minutes: 230
  batch_tokens: 8000
  learning_rate: 0.004
  weight_decay: 0.1
  validation_updates: 1000
