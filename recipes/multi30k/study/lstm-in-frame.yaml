# An LSTM in the Transformer's frame (Chen et al. 2018): only self-attention is replaced.
extends: transformer.yaml
model:
  encoder: {mixer: lstm}
  decoder: {mixer: lstm}
