# Attention with rotary positions, grouped queries and dropout on its weights.
extends: transformer.yaml
model:
  encoder: {positions: rope, kv_heads: 2, attention_dropout: 0.1, ffn: 352}
  decoder: {positions: rope, kv_heads: 2, attention_dropout: 0.1, ffn: 352}
