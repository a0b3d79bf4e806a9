# The LSTM encoder-decoder of Sutskever et al. (2014): the context vector is its only link.
extends: common.yaml
model:
  encoder: {type: rnn, cell: lstm, layers: 2, dim: 160, reverse: true}
  decoder: {type: rnn, cell: lstm, layers: 2, dim: 160, attention: none}
training: {learning_rate: 0.004}
