# English to French, with a Transformer: everyday sentences by the contributors of tatoeba.org (CC BY 2.0 FR).
# The selection keeps changing, so no download is pinned. Take fra-eng.zip from
# https://www.manythings.org/anki/ and run:
#   mkdir -p data/tatoeba && unzip -p fra-eng.zip fra.txt | gzip > data/tatoeba/fra.txt.gz
data:
  dir: ../../data/tatoeba
  languages: [en, fr]
  train: {file: fra.txt.gz}
  valid: {hold_out: 1000}  # by source sentence, since one may have several translations
  test: {hold_out: 1000}
vocabulary: {size: 8000, shared: true}
model:
  encoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
  decoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
training: {epochs: 5, learning_rate: 0.004}
