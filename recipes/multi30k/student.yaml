# A student of the Transformer (Kim and Rush 2016), made for speed as Marian's are (Kim et al. 2019): most layers are
# in the encoder, the decoder has an SSRU, and the search is greedy and keeps to a shortlist. Train transformer.yaml first.
extends: common.yaml
data:
  train:
    - {source: train.en.gz, teacher: ../../runs/multi30k-transformer, precision: int8}
    - {source: train.en.gz, target: train.de.gz, weight: 0.5}
model:
  encoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4, norm: pre}
  decoder: {type: transformer, layers: 1, dim: 128, ffn: 256, heads: 4, norm: pre, mixer: ssru}
  dropout: 0.1
training:
  optimizer: muon
  learning_rate: 0.007
  weight_decay: 0.15
decoding: {beam: 1, shortlist: 30}
