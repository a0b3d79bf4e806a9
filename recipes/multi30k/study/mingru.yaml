# The minGRU (Feng et al. 2024) in the Transformer's frame.
extends: transformer.yaml
model:
  encoder: {mixer: mingru}
  decoder: {mixer: mingru}
