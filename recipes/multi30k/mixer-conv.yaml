# Gated convolutions (Gehring et al. 2017) in the Transformer's frame, with narrower feed-forward networks to keep the size.
extends: transformer.yaml
model:
  encoder: {mixer: conv, kernel: 3, ffn: 128}
  decoder: {mixer: conv, kernel: 3, ffn: 128}
