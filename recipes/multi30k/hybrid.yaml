# A Transformer encoder under an LSTM decoder with attention (Chen et al. 2018).
extends: common.yaml
model:
  encoder: {type: transformer, layers: 4, dim: 128, ffn: 256, heads: 4, norm: pre}
  decoder: {type: rnn, cell: lstm, layers: 2, dim: 256, context: mean, attention: multiplicative}
  dropout: 0.2
training: {learning_rate: 0.006}
