# An LSTM of about the same size, linked by a context vector only.
extends: common.yaml
model:
  encoder: {type: rnn, cell: lstm, layers: 1, dim: 192, reverse: true}
  decoder: {type: rnn, cell: lstm, layers: 1, dim: 192, attention: none}
training: {learning_rate: 0.005}
