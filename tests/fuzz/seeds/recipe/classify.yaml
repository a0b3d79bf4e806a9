task: classify
data: {train: {file: a.csv, text: 1, label: topic}}
