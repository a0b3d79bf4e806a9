task: pretrain
data: {train: {file: a.txt}}
vocabulary: {lowercase: false}
