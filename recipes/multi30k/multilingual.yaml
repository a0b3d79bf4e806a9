# One model from English into German, French and Czech (Elliott et al. 2017; Barrault et al. 2018), at the size
# of transformer-quick.yaml. `tolk translate --to` picks the language.
extends: transformer-quick.yaml
data:
  train:
    - {source: train.en.gz, target: train.de.gz, languages: [en, de]}
    - {source: train.en.gz, target: train.fr.gz, languages: [en, fr]}
    - {source: train.en.gz, target: train.cs.gz, languages: [en, cs]}
  valid:
    - {source: val.en.gz, target: val.de.gz, languages: [en, de]}
    - {source: val.en.gz, target: val.fr.gz, languages: [en, fr]}
    - {source: val.en.gz, target: val.cs.gz, languages: [en, cs]}
  test:
    - {source: test_2016_flickr.en.gz, target: test_2016_flickr.de.gz, languages: [en, de]}
    - {source: test_2016_flickr.en.gz, target: test_2016_flickr.fr.gz, languages: [en, fr]}
    - {source: test_2016_flickr.en.gz, target: test_2016_flickr.cs.gz, languages: [en, cs]}
  downloads:
    train.fr.gz:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.fr.gz
      sha256: 622e75069e9f4c577425c4f277116ce66e63a2401c0a2312d90073cb12379a3c
    val.fr.gz:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.fr.gz
      sha256: ca3106f1a72390591d25f6c45cb4cd39dec4cd3f123e099748a3ce5256c160e9
    test_2016_flickr.fr.gz:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.fr.gz
      sha256: 6d326e188d259fb1d04ac19eae3af956559b3a0b93d7635e56c90987c40c8b90
    train.cs.gz:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.cs.gz
      sha256: a65adb8b32e3bc664f21ecba7a6e7f6950fd1f405e135f7c312faabdb6255077
    val.cs.gz:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.cs.gz
      sha256: b63226e05c4bd5dd6a42897d74b86a1b9d2c31498252c572b1ea7f7996927fcc
    test_2016_flickr.cs.gz:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.cs.gz
      sha256: 200a4a74cc9560f051924abb9803be008d1908d77f747e9141aeb86dfd2797f1
vocabulary: {size: 6000}
training: {updates: 2000, validation_updates: 1000}
