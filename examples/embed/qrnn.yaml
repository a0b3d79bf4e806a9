# The same task, for a Transformer whose decoder has the example's mixer.
extends: reverse.yaml
model:
  encoder: {type: transformer, layers: 1, dim: 32}
  decoder: {type: transformer, layers: 1, dim: 32, mixer: qrnn}
