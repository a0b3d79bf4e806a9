# English to German from Multi30k's first 5,000 pairs. docs/little-data.md says how to cut the files.
extends: ../multi30k/transformer-quick.yaml
data:
  train: {source: 5k.en, target: 5k.de}
vocabulary: {size: 2000}
model: {dropout: 0.3}
training: {epochs: none, updates: 2500, validation_updates: 500}
