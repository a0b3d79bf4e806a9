vocabulary:
  size: 1000
model:
  dropout: 0.3
training:
  optimizer: muon
  learning_rate: 0.006
  weight_decay: 0.3
  both_directions: 0.4
  batch_tokens: 1000
  epochs: 100
  validation_updates: 50
