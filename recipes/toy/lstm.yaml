# An LSTM that must carry the whole sequence in its context vector.
extends: common.yaml
model:
  encoder: {type: rnn, cell: lstm, layers: 1, dim: 96}
  decoder: {type: rnn, cell: lstm, layers: 1, dim: 96, attention: none}
