# The base model of Vaswani et al. (2017) on WMT14 English-German, with the paper's settings. It has not been
# trained to the end with tolk, so no BLEU is claimed: docs/scaling.md says what that would take.
#
# Put the files in data.dir, one sentence a line: Europarl v7, Common Crawl and News Commentary v9 joined as
# train, and the two news sets. The paper reports 27.3 BLEU on newstest2014, with a tokenisation of its own.
data:
  dir: ../../data/wmt14
  languages: [en, de]
  train: {source: train.en, target: train.de}
  valid: {source: newstest2013.en, target: newstest2013.de}
  test: {source: newstest2014.en, target: newstest2014.de}
vocabulary: {type: bpe, size: 37000, shared: true}
model:
  encoder: {type: transformer, layers: 6, dim: 512, ffn: 2048, heads: 8, norm: post}
  decoder: {type: transformer, layers: 6, dim: 512, ffn: 2048, heads: 8, norm: post}
  tie_embeddings: all
  dropout: 0.1
training:
  updates: 100000
  batch_tokens: 25000
  label_smoothing: 0.1
  optimizer: adamw
  beta1: 0.9
  beta2: 0.98
  epsilon: 1e-9
  weight_decay: 0
  clip_norm: none
  schedule: inverse_sqrt
  warmup_updates: 4000
  learning_rate: 0.0007  # the peak of the paper's formula: 1 / √(512 × 4000)
  averaging: 0.07        # for its last five checkpoints, ten minutes apart in twelve hours
  validation_updates: 2000
  checkpoint_updates: 100
# The paper divides by ((5 + length) / 6)^0.6, and tolk by length^0.6.
decoding: {beam: 4, length_penalty: 0.6}
