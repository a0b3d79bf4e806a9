# The SRU (Lei et al. 2018) in the Transformer's frame.
extends: transformer.yaml
model:
  encoder: {mixer: sru}
  decoder: {mixer: sru}
