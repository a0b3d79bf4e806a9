extends: base.yaml
training: {epochs: 2}
--set training.epochs=none
--set training.updates=3
--set model.encoder={type: transformer}