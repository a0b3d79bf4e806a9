# Programs' messages, English to German: real text for a machine that cannot download a corpus.
# Make the file with: tools/collect-messages data/messages/en-de.tsv
data:
  dir: ../../data/messages
  languages: [en, de]
  train: {file: en-de.tsv}
  valid: {hold_out: 500}
  test: {hold_out: 1000}
vocabulary: {size: 4000}
training: {epochs: 12}
