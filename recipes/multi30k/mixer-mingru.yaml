# The minGRU (Feng et al. 2024) in the Transformer's frame, with wider feed-forward networks to keep the size.
extends: transformer.yaml
model:
  encoder: {mixer: mingru, ffn: 320}
  decoder: {mixer: mingru, ffn: 320}
