# One stack that reads the whole source and goes on into the target: a prefix language model.
extends: transformer.yaml
model:
  encoder: none
  decoder: {layers: 6, ffn: 512, positions: rope, source: bidirectional}
