# The setting of Wu et al. (2021), who report 41.02 BLEU for a Transformer of this size: Multi30k's tokenised,
# lower-cased files, scored as they are. The data is for non-commercial research and education.
data:
  dir: ../../data/multi30k
  languages: [en, de]
  train: {source: train.lc.norm.tok.en, target: train.lc.norm.tok.de}
  valid: {source: val.lc.norm.tok.en, target: val.lc.norm.tok.de}
  test: {source: test_2016_flickr.lc.norm.tok.en, target: test_2016_flickr.lc.norm.tok.de}
  downloads:
    train.lc.norm.tok.en:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok/train.lc.norm.tok.en
      sha256: 08925f8e0572bcd5a006702fc5fe20e2d77c6917d4eebd576fc20de6693c2119
    train.lc.norm.tok.de:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok/train.lc.norm.tok.de
      sha256: cb5a23529b65ec2061f1dc446192a9c37382b63cc75f81a0be59d34894b3a505
    val.lc.norm.tok.en:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok/val.lc.norm.tok.en
      sha256: 46573ce391ae227f1c72f873392436a20ef18e0a6d518098cfbd70b77c8572ec
    val.lc.norm.tok.de:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok/val.lc.norm.tok.de
      sha256: 97232bd273eceb7207f689527386a97e4be2616b18ada47576bdaf96c8ae1f00
    test_2016_flickr.lc.norm.tok.en:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok/test_2016_flickr.lc.norm.tok.en
      sha256: 5b7f32627cf99eced828311b955dae9800bb52bc8b91cf8b6526829e605b29d2
    test_2016_flickr.lc.norm.tok.de:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok/test_2016_flickr.lc.norm.tok.de
      sha256: c6a33d39d48f9f510de147651316cd9d918e09ad0219df734a2f16b6baccacc4
vocabulary: {type: bpe, size: 10000, shared: true}
model:
  encoder: {type: transformer, layers: 4, dim: 128, ffn: 256, heads: 4, norm: pre}
  decoder: {type: transformer, layers: 4, dim: 128, ffn: 256, heads: 4, norm: pre}
  dropout: 0.2
training:
  epochs: 70
  batch_tokens: 4000
  optimizer: muon
  learning_rate: 0.006
  weight_decay: 0.3
  both_directions: 0.4
  validation_updates: 500
  bleu_tokenizer: none
decoding: {beam: 5}
