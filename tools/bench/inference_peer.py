"""CTranslate2 or ONNX Runtime as a process that `translating.py` can time from outside, like tolk.

It prints the interpreter's own memory once the libraries are imported, and then loads the model. Each line of
its input is a JSON list of texts, and is answered with a line for each: a translation, or a vector in hex.
"""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
from inference_engines import resident_megabytes

Answer = Callable[[list[str]], list[str]]


def translator(ctranslate2: Any, sentencepiece: Any, job: dict[str, Any]) -> Answer:
    pieces = sentencepiece.SentencePieceProcessor(job["pieces"])
    model = ctranslate2.Translator(job["model"], compute_type=job["type"], **job["threads"])

    def answer(texts: list[str]) -> list[str]:
        sources = [[*pieces.encode(job["prefix"] + text, out_type=str), "</s>"] for text in texts]
        results = model.translate_batch(
            sources, beam_size=job["beam"], max_decoding_length=job["limit"], max_batch_size=job["batch"]
        )
        return [pieces.decode(result.hypotheses[0]) for result in results]

    return answer


def embedder(engine: Any, tokenizers: Any, job: dict[str, Any]) -> Answer:
    tokenizer = tokenizers.Tokenizer.from_file(job["pieces"])
    if engine.__name__ == "ctranslate2":
        model = engine.Encoder(job["model"], compute_type=job["type"], **job["threads"])
    else:
        options = engine.SessionOptions()
        options.intra_op_num_threads = job["threads"]["intra_threads"]
        model = engine.InferenceSession(job["model"], options)

    def mean_vectors(batch: list[list[int]]) -> Any:
        lengths = numpy.array([len(ids) for ids in batch])
        mask = numpy.arange(lengths.max()) < lengths[:, None]
        if engine.__name__ == "ctranslate2":
            states = numpy.array(model.forward_batch(batch).last_hidden_state)
        else:
            padded = numpy.zeros(mask.shape, numpy.int64)
            padded[mask] = numpy.concatenate(batch)
            states = model.run(None, {"ids": padded, "mask": mask.astype(numpy.int64)})[0]
        return (states.sum(1, where=mask[..., None]) / lengths[:, None]).astype(numpy.float32)

    def answer(texts: list[str]) -> list[str]:
        ids = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
        order = sorted(range(len(ids)), key=lambda index: -len(ids[index]))
        batches = [[ids[i] for i in order[at : at + job["batch"]]] for at in range(0, len(ids), job["batch"])]
        with ThreadPoolExecutor(job["threads"]["inter_threads"]) as pool:
            vectors = numpy.concatenate(list(pool.map(mean_vectors, batches)))
        return [vector.tobytes().hex() for vector in vectors[numpy.argsort(order)]]

    return answer


def main() -> None:
    job = json.loads(sys.argv[1])
    interpreter = resident_megabytes(Path("/proc/self"))
    # Only CTranslate2's converters need these, and they would count as its memory.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    engine = __import__(job["engine"])
    cutter = __import__("sentencepiece" if job["beam"] else "tokenizers")
    print(interpreter, flush=True)
    answer = (translator if job["beam"] else embedder)(engine, cutter, job)
    for request in sys.stdin:
        print("\n".join(answer(json.loads(request))), flush=True)


if __name__ == "__main__":
    main()
