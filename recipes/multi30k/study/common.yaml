# What the systems of docs/comparison.md share. They are small, so that one core tunes all six and trains
# three seeds of each in about an hour.
extends: ../common.yaml
vocabulary: {size: 4000}
model: {dropout: 0.1}
training: {epochs: 5, optimizer: muon, learning_rate: 0.008, warmup_updates: 50}
