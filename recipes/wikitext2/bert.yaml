# A small BERT, from scratch, on WikiText-2 (Merity, Xiong, Bradbury and Socher 2016; CC BY-SA, by Wikipedia's
# editors). It learns from the 1 MB validation file alone, which one core can go through often enough.
task: pretrain
data:
  dir: ../../data/wikitext2
  language: en
  train: {file: valid.txt}
  valid: {hold_out: 40}
  test: {file: test.txt}
  downloads:
    valid.txt:
      url: https://raw.githubusercontent.com/pytorch/examples/77f55b912142/word_language_model/data/wikitext-2/valid.txt
      sha256: f0737ed31fc1329026e95cb8b98e19c2a182c39c240ab909dc31abf2f8af58e8
    test.txt:
      url: https://raw.githubusercontent.com/pytorch/examples/77f55b912142/word_language_model/data/wikitext-2/test.txt
      sha256: d790b833ef8cf03a90db7bf1271b7520b83c45ce07ba3c1a9699df81e239eca0
vocabulary: {type: wordpiece, size: 4000}
model:
  encoder: {type: bert, layers: 3, dim: 128, ffn: 384, heads: 4, max_positions: 128}
training:
  epochs: 40
  learning_rate: 0.001
  validation_updates: 500
