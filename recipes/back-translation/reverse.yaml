# The same pairs from German to English. This model is the teacher of with-monolingual.yaml.
extends: pairs-alone.yaml
data:
  languages: [de, en]
  train: {source: 5k.de, target: 5k.en}
  valid: {source: val.de.gz, target: val.en.gz}
  test: none
model: {dropout: 0.2}
training: {epochs: 12}
