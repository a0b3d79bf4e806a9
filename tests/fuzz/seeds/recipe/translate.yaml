data:
  dir: corpus
  languages: [en, de]
  prefix: "say: "
  train: [{source: a.en, target: a.de}, {file: b.tsv, columns: [2, 1]}]
  valid: {hold_out: 10}
  test: {generate: reverse, pairs: 9}
vocabulary: {type: unigram, size: 300, shared: true}
model:
  encoder: {type: transformer, layers: 1, dim: 8, heads: 2, positions: relative}
  decoder: {type: rnn, cell: gru, dim: 8, attention: none}
training: {minutes: 2, optimizer: muon, learning_rate: 1e-3, freeze: [encoder]}
decoding: {beam: 2}
