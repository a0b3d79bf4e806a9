format: 5
kind: translation
languages:
  source: ""
  target: ""
longest_source: 256
prefix: ""
split_sentences: true
model:
  dropout: 0.1
  encoder:
    type: rnn
    cell: gru
    layers: 1
    dim: 4
    bidirectional: false
    reverse: false
  decoder:
    type: rnn
    cell: gru
    layers: 1
    dim: 4
    context: last
    feed_context: false
    attention: none
  tie_embeddings: target
  output_bias: false
decoding:
  beam: 5
  length_penalty: 1
  max_length: 1024
  max_length_ratio: 3
