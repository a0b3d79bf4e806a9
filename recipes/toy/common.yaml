# Reverse a sequence of 5 to 60 letters. The data is generated, so this runs offline. Long sequences show
# how little a single context vector can hold.
data:
  train: {generate: reverse, pairs: 40000, min_length: 5, max_length: 60}
  valid: {generate: reverse, pairs: 200, min_length: 5, max_length: 60}
  test: {generate: reverse, pairs: 1000, min_length: 5, max_length: 60}
vocabulary: {size: 300}
model: {dropout: 0}
training: {epochs: 2, batch_tokens: 1000, learning_rate: 0.005}
decoding: {beam: 1}
