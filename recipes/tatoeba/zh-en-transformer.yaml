# Chinese to English, with a Transformer: everyday sentences by the contributors of tatoeba.org (CC BY 2.0 FR).
# The selection keeps changing, so no download is pinned. Take cmn-eng.zip from
# https://www.manythings.org/anki/ and run:
#   mkdir -p data/tatoeba && unzip cmn-eng.zip cmn.txt -d data/tatoeba
data:
  dir: ../../data/tatoeba
  languages: [zh, en]
  train: {file: cmn.txt, columns: [2, 1]}
  valid: {hold_out: 1000}  # by source sentence, since one may have several translations
  test: {hold_out: 1000}
vocabulary: {size: 4000, shared: false}
model:
  encoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
  decoder: {type: transformer, layers: 3, dim: 128, ffn: 256, heads: 4}
training: {epochs: 12, batch_tokens: 1000, learning_rate: 0.004}
