extends: transformer.yaml
model:
  encoder: none
  decoder: {layers: 2, positions: rope, kv_heads: 1, source: bidirectional}
