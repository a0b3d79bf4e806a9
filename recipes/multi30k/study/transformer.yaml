# The Transformer (Vaswani et al. 2017). `tolk compare --match parameters` scales the others to its size.
extends: common.yaml
model:
  encoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4}
  decoder: {type: transformer, layers: 2, dim: 128, ffn: 256, heads: 4}
