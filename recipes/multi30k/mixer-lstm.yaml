# An LSTM in the Transformer's frame (Chen et al. 2018), with fewer layers to keep the size.
extends: transformer.yaml
model:
  encoder: {mixer: lstm, layers: 3}
  decoder: {mixer: lstm, layers: 3}
