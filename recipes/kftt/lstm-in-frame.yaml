# An LSTM in the Transformer's frame (Chen et al. 2018), with narrower feed-forward networks to keep the size.
extends: transformer.yaml
model:
  encoder: {mixer: lstm, ffn: 192}
  decoder: {mixer: lstm, ffn: 192}
training: {learning_rate: 0.008}
