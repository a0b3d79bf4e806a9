# The SSRU (Kim et al. 2019) in the Transformer's frame, with wider feed-forward networks to keep the size.
extends: transformer.yaml
model:
  encoder: {mixer: ssru, ffn: 384}
  decoder: {mixer: ssru, ffn: 384}
