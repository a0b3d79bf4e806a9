extends: transformer.yaml
vocabulary: {size: 320, shared: false}
model:
  encoder: {type: rnn, cell: lstm, layers: 1, dim: 16, bidirectional: true}
  decoder: {type: rnn, cell: lstm, layers: 1, dim: 16, attention: multiplicative}
training: {epochs: 400, learning_rate: 0.02}
