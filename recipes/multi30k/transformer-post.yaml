# transformer.yaml with the norms where Vaswani et al. (2017) put them. This form can be exported as a Marian model.
extends: transformer.yaml
model:
  encoder: {norm: post}
  decoder: {norm: post}
training: {learning_rate: 0.003, warmup_updates: 300}
