extends: transformer.yaml
model:
  encoder: {mixer: [lstm, mingru, conv], layers: 3, ffn: 8, positions: learned, max_positions: 48}
  decoder: {mixer: [gru, sru, ssru], layers: 3, ffn: 8, kv_heads: 1}
