# A GRU in the Transformer's frame, with fewer layers to keep the size.
extends: transformer.yaml
model:
  encoder: {mixer: gru, layers: 3, ffn: 320}
  decoder: {mixer: gru, layers: 3, ffn: 320}
