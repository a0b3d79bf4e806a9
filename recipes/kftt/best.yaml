# A larger lstm-in-frame.yaml, for about four hours on two cores. docs/comparison.md has its scores.
extends: lstm-in-frame.yaml
# The English text quotes 2,400 Japanese characters, most of them rarely. Words make better use of their pieces.
vocabulary: {size: 8000, coverage: 0.999}
model:
  encoder: {dim: 192, ffn: 384, heads: 6}
  decoder: {dim: 192, ffn: 384, heads: 6}
training:
  cpu_minutes: 460
  batch_tokens: 8000
  learning_rate: 0.006
  weight_decay: 0.1
  validation_updates: 1000
# The best of eleven settings on data.valid.
decoding: {beam: 10, length_penalty: 0.8, no_repeat_ngram: 6}
