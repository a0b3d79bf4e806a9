# Sorts bank customers' questions into 77 intents (Casanueva, Temčinas, Gerz, Henderson and Vulić 2020; CC BY 4.0,
# made and labelled by PolyAI). First:
#   tolk import sentence-transformers/all-MiniLM-L6-v2 --out runs/minilm
task: classify
data:
  dir: ../../data/banking77
  train: {file: train.csv, text: text, label: category}
  valid: {hold_out: 500}
  test: {file: test.csv, text: text, label: category}
  downloads:
    train.csv:
      url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078/banking_data/train.csv
      sha256: b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b
    test.csv:
      url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078/banking_data/test.csv
      sha256: d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d
model: {from: ../../runs/minilm}
training:
  epochs: 4
  batch_tokens: 500
  learning_rate: 0.0002
  label_smoothing: 0.1
