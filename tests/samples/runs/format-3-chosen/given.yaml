data:
  train: {generate: reverse, pairs: 20, min_length: 2, max_length: 4, symbols: 3}
model:
  encoder: {layers: 1, dim: 4, heads: 1}
  decoder: {layers: 1, dim: 4, heads: 1}
