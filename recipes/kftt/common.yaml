# The Kyoto Free Translation Task (Neubig 2011): 440,000 sentences of Wikipedia's articles on Kyoto, Japanese to
# English, by Wikipedia's editors and translated for NICT (CC BY-SA 3.0). One in eight has over 40 words.
# Take kftt-data-1.0.tar.gz from https://www.phontron.com/kftt/ and run:
#   mkdir -p data/kftt && tar -xzf kftt-data-1.0.tar.gz -C data/kftt --strip-components 3 kftt-data-1.0/data/orig
#   xz data/kftt/kyoto-train.*
#
# The systems of docs/comparison.md share these keys and have one size. An hour is one or two epochs, too few
# to need dropout. Each learning rate is half of the one that tuning chose on Multi30k, where runs are shorter.
data:
  dir: ../../data/kftt
  languages: [ja, en]
  train: {source: kyoto-train.ja.xz, target: kyoto-train.en.xz}
  valid: {source: kyoto-dev.ja, target: kyoto-dev.en}
  test: {source: kyoto-test.ja, target: kyoto-test.en}
vocabulary: {size: 6000, shared: false}
model: {dropout: 0}
training:
  cpu_minutes: 60
  batch_tokens: 4000
  optimizer: muon
  validation_updates: 750
