# Gated recurrent units (Cho et al. 2014), linked by a context vector only.
extends: common.yaml
model:
  encoder: {type: rnn, cell: gru, layers: 2, dim: 256, reverse: true}
  decoder: {type: rnn, cell: gru, layers: 2, dim: 256, attention: none}
  dropout: 0.1
training: {learning_rate: 0.006}
