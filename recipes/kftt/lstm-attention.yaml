# A bidirectional LSTM encoder, and a decoder with attention and input feeding (Luong et al. 2015).
extends: common.yaml
model:
  encoder: {type: rnn, cell: lstm, layers: 2, dim: 160, bidirectional: true}
  decoder: {type: rnn, cell: lstm, layers: 2, dim: 160, attention: multiplicative}
training: {learning_rate: 0.008}
