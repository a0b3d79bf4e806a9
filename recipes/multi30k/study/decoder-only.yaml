# One stack that reads the whole source and goes on into the target: a prefix language model.
extends: transformer.yaml
model:
  encoder: none
  decoder: {layers: 4, ffn: 384, positions: rope, source: bidirectional}
