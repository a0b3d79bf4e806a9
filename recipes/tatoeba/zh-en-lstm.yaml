# Chinese to English, with an LSTM that has attention. For the context vector alone, add
# --set model.decoder.attention=none
extends: zh-en-transformer.yaml
model:
  encoder: {type: rnn, cell: lstm, layers: 1, dim: 256, bidirectional: true}
  decoder: {type: rnn, cell: lstm, layers: 1, dim: 256, attention: multiplicative}
  dropout: 0.2
