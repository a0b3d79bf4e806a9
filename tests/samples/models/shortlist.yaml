extends: transformer.yaml
decoding: {shortlist: 8}
