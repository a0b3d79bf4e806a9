# The same LSTM, allowed to look back at the sequence.
extends: lstm.yaml
model:
  decoder: {attention: multiplicative}
