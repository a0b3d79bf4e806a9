"""mypy checks this file, and nothing runs it. An `ignore` that is not needed is an error."""

from typing import assert_type

import tolk

translator = tolk.Translator("runs/mine", precision="int8")
assert_type(translator.translate(["A dog runs."], beam=4)[0].text, str)
assert_type(translator.translate("A dog runs.", glossary={"dog": "Hund"}), tolk.Translation)
assert_type(translator.translate_document(b"<p>A dog", "html").text, bytes)
assert_type(tolk.evaluate(["a"], ["a"], metrics="chrf")["chrf"].score, float)
tolk.train("my.yaml", out="runs/mine", set={"training.minutes": 5}, on_event=print)

translator.translate(["A dog runs."], beams=4)  # type: ignore[call-overload]
tolk.Translator("runs/mine", precision="int4")  # type: ignore[arg-type]
