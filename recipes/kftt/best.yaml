# A larger lstm-in-frame.yaml for four hours on two cores, aimed at the 21.6 BLEU that a 6-layer, 512-wide LSTM has on
# this test set. It has not been trained to the end, so no BLEU is claimed.
extends: lstm-in-frame.yaml
vocabulary: {size: 8000}
model:
  encoder: {dim: 256, ffn: 512, heads: 8}
  decoder: {dim: 256, ffn: 512, heads: 8}
  dropout: 0.05
training:
  cpu_minutes: none
  minutes: 230
  batch_tokens: 8000
  learning_rate: 0.006
  weight_decay: 0.1
  validation_updates: 1000
