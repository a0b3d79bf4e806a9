# Everyday sentences by the contributors of tatoeba.org (CC BY 2.0 FR), as selected by manythings.org.
# Those files keep changing, so no download is pinned. From https://www.manythings.org/anki/, put
# cmn.txt of cmn-eng.zip and fra.txt of fra-eng.zip into data/tatoeba, and run gzip on fra.txt.
#
# A sentence may have several translations. hold_out keeps all of them out of training.
data:
  dir: ../../data/tatoeba
  valid: {hold_out: 1000}
  test: {hold_out: 1000}
