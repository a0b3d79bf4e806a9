# Adapts a pretrained translation model to image captions. First:
#   tolk import google-t5/t5-small --prefix "translate English to German: " --out runs/t5-small
extends: common.yaml
model: {from: ../../runs/t5-small}
training:
  epochs: none
  updates: 100
  batch_tokens: 600
  learning_rate: 0.0005
  warmup_updates: 10
  averaging: 0
  freeze: [embeddings]
  log_updates: 10
decoding: {beam: 4}
