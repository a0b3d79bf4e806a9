# The 5,000 pairs, and the other 24,000 German captions with the English that reverse.yaml's model makes of them.
extends: pairs-alone.yaml
data:
  train:
    - {source: 5k.en, target: 5k.de, weight: 2}
    - {target: mono.de, teacher: ../../runs/back-translation-reverse, tag: true}
model: {dropout: 0.1}
