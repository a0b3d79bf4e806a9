extends: base.yaml
training: {epocs: 3}
