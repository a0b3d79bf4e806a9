# Simple recurrent units (Lei et al. 2018), linked by a context vector only.
extends: common.yaml
model:
  encoder: {type: rnn, cell: sru, layers: 2, dim: 256, reverse: true}
  decoder: {type: rnn, cell: sru, layers: 2, dim: 256, attention: none}
  dropout: 0.1
training: {learning_rate: 0.006}
