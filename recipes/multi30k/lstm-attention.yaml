# A bidirectional LSTM encoder, and a decoder with attention and input feeding (Luong et al. 2015).
extends: common.yaml
model:
  encoder: {type: rnn, cell: lstm, layers: 2, dim: 256, bidirectional: true}
  decoder: {type: rnn, cell: lstm, layers: 2, dim: 256, attention: multiplicative}
  dropout: 0.2
training: {learning_rate: 0.006}
