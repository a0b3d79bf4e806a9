data:
  languages: [en, de]
  train: {source: pairs.en, target: pairs.de}
  valid: {source: pairs.en, target: pairs.de}
  max_length: 40
vocabulary: {size: 360, shared: true}
model:
  encoder: {type: transformer, layers: 1, dim: 16, ffn: 32, heads: 2}
  decoder: {type: transformer, layers: 1, dim: 16, ffn: 32, heads: 2}
  dropout: 0
training: {epochs: 200, batch_tokens: 100, learning_rate: 0.01, best_by: loss, patience: none}
