"""Records tiny random models and what transformers computes with them, for the tests in tests/convert.

Usage: tools/bench/run record_transformers tests/samples/transformers

Between them, the folders have every kind of file that import reads.
"""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import torch
import transformers
from random_models import (
    bert_config,
    learn_pieces,
    make_like_opus_mt,
    random_m2m,
    random_marian,
    random_t5,
    randomise,
    write_m2m_tokenizer,
    write_marian_tokenizer,
    write_nllb_tokenizer,
)
from safetensors.torch import save_file

ENGLISH = ["The dog sleeps in the garden.", "A cat sits in the sun.", "The children find a red ball."]
GERMAN = ["Der Hund schläft im Garten.", "Eine Katze sitzt in der Sonne.", "Die Kinder finden einen Ball."]
# Extra spaces, a ligature, and characters that no vocabulary has.
SOURCES = ["The cat  sleeps.", "A dog \ufb01nds the ball in the garden", "Café 犬, the sun"]
TARGETS = ["Die Katze schläft.", "Ein Hund findet den Ball", "Sonne"]
DIM = 6
LONGEST = 8

Tensors = dict[str, torch.Tensor]


def write_expected(folder: Path, model: Any, facts: dict[str, Any], tensors: Tensors) -> None:
    """The gradients stand end to end, in the order of their names."""
    named = {name.removeprefix("bert."): weight for name, weight in model.named_parameters()}
    named |= dict(model.named_buffers())
    gradients = [named[name].grad.flatten() for name in sorted(named) if named[name].requires_grad]
    tensors |= {"gradients": torch.cat(gradients)}
    save_file({name: tensor.detach() for name, tensor in tensors.items()}, folder / "expected.safetensors")
    (folder / "expected.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")


def record_translator(folder: Path, model: Any, prefix: str) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    cases, logits, total = [], [], torch.zeros(1)
    for source, target in zip(SOURCES, TARGETS, strict=True):
        ids = torch.tensor([tokenizer(prefix + source).input_ids])
        labels = torch.tensor([tokenizer(text_target=target).input_ids])
        output = model(ids, labels=labels)
        total = total + output.loss * labels.numel()
        logits.append(output.logits[0, -1])
        found = model.generate(ids, max_new_tokens=LONGEST + 1, forced_eos_token_id=tokenizer.eos_token_id)
        greedy = found[0, 1:-1].tolist()
        text = tokenizer.decode(greedy, skip_special_tokens=True).strip()
        cases.append(
            {"source": source, "target": target, "ids": ids[0].tolist(), "labels": labels[0].tolist()}
            | {"greedy": greedy, "text": text}
        )
    total.backward()
    facts = {"prefix": prefix, "longest": LONGEST, "cases": cases}
    write_expected(folder, model, facts, {"logits": torch.stack(logits), "loss": total})


def record_coded(folder: Path, model: Any, source_code: str, target_code: str) -> None:
    """The target's code is forced, so it is among neither the labels nor the loss's terms."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, src_lang=source_code, tgt_lang=target_code)
    model.model.shared.padding_idx = None
    cases, logits, total = [], [], torch.zeros(1)
    for source, target in zip(SOURCES, TARGETS, strict=True):
        ids = torch.tensor([tokenizer(source).input_ids])
        code, *labels = tokenizer(text_target=target).input_ids
        steps = model(ids, labels=torch.tensor([[code, *labels]])).logits[0, 1:]
        total = total + torch.nn.functional.cross_entropy(steps, torch.tensor(labels), reduction="sum")
        logits.append(steps[-1])
        greedy = model.generate(ids, max_new_tokens=LONGEST + 1, forced_bos_token_id=code)[0, 2:].tolist()
        text = tokenizer.decode(greedy, skip_special_tokens=True).strip()
        cases.append(
            {"source": source, "target": target, "ids": ids[0].tolist(), "labels": labels}
            | {"greedy": greedy, "text": text}
        )
    total.backward()
    facts = {"languages": ["en", "de"], "longest": LONGEST, "cases": cases}
    write_expected(folder, model, facts, {"logits": torch.stack(logits), "loss": total})


def record_encoder(folder: Path, model: Any) -> None:
    """Each case is a pair. Its label is its number modulo 2, and its third token is to be predicted."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    cases, states, logits, total = [], [], [], torch.zeros(1)
    for number, (first, second) in enumerate(zip(SOURCES, ["[MASK] sits", "a", "The Sun"], strict=True)):
        pair = tokenizer(first, second, return_tensors="pt")
        output = model(**pair, output_hidden_states=True)
        states.append(output.hidden_states[-1][0])
        pretraining = "prediction_logits" in output
        logits.append(output.seq_relationship_logits[0] if pretraining else output.logits[0])
        total = total - logits[-1].log_softmax(0)[number % 2]
        if pretraining:
            total = total - output.prediction_logits[0, 2].log_softmax(0)[pair.input_ids[0, 2]]
        cases.append({"first": first, "second": second, "ids": pair.input_ids[0].tolist()})
    total.backward()
    tensors = {"states": torch.cat(states), "logits": torch.stack(logits), "loss": total}
    write_expected(folder, model, {"cases": cases}, tensors)


def save_settings(folder: Path, model: Any) -> None:
    model.save_pretrained(folder)
    (folder / "model.safetensors").unlink()


def wordpieces() -> list[str]:
    text = " ".join(ENGLISH)
    words = [word for word, count in Counter(text.lower().split()).items() if count > 1]
    letters = sorted(set(text + text.lower()) - {" "})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters, "犬"]
    return list(dict.fromkeys(pieces + [f"##{letter}" for letter in letters if letter.islower()]))


def bert(folder: Path) -> None:
    """Like Google's first files: bare pickles, gamma and beta, and matrices that are transposed views."""
    pieces = wordpieces()
    config = bert_config(len(pieces), DIM, 2, max_position_embeddings=40)
    model = randomise(transformers.BertForPreTraining(config))
    save_settings(folder, model)
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    weights = {"bert.embeddings.position_ids": torch.arange(40).expand(1, -1)}
    for name, weight in model.state_dict().items():
        old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        weights[old_name] = weight.T.contiguous().T if name.endswith("dense.weight") else weight
    torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    record_encoder(folder, model)


def classifier(folder: Path) -> None:
    """Cased, with tokenizer.json alone, and F16 in shards."""
    ids = {piece: index for index, piece in enumerate(wordpieces())}
    labels = {0: "no", 1: "yes", 2: "can't say: 1"}
    config = bert_config(len(ids) + 2, DIM, 1, max_position_embeddings=40, id2label=labels, hidden_act="relu")
    model = randomise(transformers.BertForSequenceClassification(config))
    model.half().save_pretrained(folder, max_shard_size=1200)
    transformers.BertTokenizer(vocab=ids, do_lower_case=False).save_pretrained(folder)
    record_encoder(folder, model.float())


def marian(folder: Path) -> None:
    """Like OPUS-MT: language tags, and a zipped pickle with the positions. All share one storage."""
    tokenizer = write_marian_tokenizer(folder, (ENGLISH, GERMAN), 32, [">>deu<<", ">>nld<<"], separate=False)
    settings = {"activation_function": "swish", "scale_embedding": True, "max_position_embeddings": 40}
    model = make_like_opus_mt(random_marian(tokenizer, DIM, (1, 2), **settings))
    save_settings(folder, model)
    weights = model.state_dict()
    parts = torch.cat([weight.flatten() for weight in weights.values()])
    for name, weight in weights.items():
        weights[name], parts = parts[: weight.numel()].view(weight.shape), parts[weight.numel() :]
    torch.save(weights, folder / "pytorch_model.bin")
    model.final_logits_bias.requires_grad_()
    record_translator(folder, model, ">>deu<< ")


def marian_separate(folder: Path) -> None:
    """Two vocabularies, nothing tied, and a start vector that is learnt."""
    tokenizer = write_marian_tokenizer(folder, (ENGLISH, GERMAN), 32, [], separate=True)
    model = random_marian(tokenizer, DIM, (1, 1), tie_word_embeddings=False, max_position_embeddings=40)
    model.model.encoder.embed_tokens.padding_idx = model.model.decoder.embed_tokens.padding_idx = None
    model.save_pretrained(folder)
    record_translator(folder, model, "")


def write_t5_tokenizer(folder: Path) -> Any:
    folder.mkdir(parents=True)
    pieces = learn_pieces(ENGLISH + GERMAN, 40, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    (folder / "spiece.model").write_bytes(pieces)
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "T5Tokenizer", "extra_ids": 2}\n')
    return transformers.T5Tokenizer.from_pretrained(folder)


def t5(folder: Path) -> None:
    """With tasks, and more rows than pieces."""
    model = random_t5(len(write_t5_tokenizer(folder)) + 2, DIM, (2, 1), gated=False)
    model.config.task_specific_params = {
        "translation_en_to_de": {"prefix": "in German ", "num_beams": 3, "max_length": 30},
        "summarization": {"prefix": "shorter ", "no_repeat_ngram_size": 3},
    }
    model.generation_config.suppress_tokens = [model.config.vocab_size - 2, model.config.vocab_size - 1]
    model.save_pretrained(folder)
    record_translator(folder, model, "in German ")


def t5_gated(folder: Path) -> None:
    """With tokenizer.json alone, and BF16."""
    tokenizer = write_t5_tokenizer(folder)
    tokenizer.save_pretrained(folder)
    (folder / "spiece.model").unlink()
    (folder / "tokenizer.json").write_text(tokenizer.backend_tokenizer.to_str())
    model = random_t5(len(tokenizer), DIM, (2, 2), gated=True)
    model.bfloat16().save_pretrained(folder)
    record_translator(folder, model.float(), "")


def m2m_100(folder: Path) -> None:
    """With 100 codes and 8 spare rows after the pieces."""
    pieces = write_m2m_tokenizer(folder, ENGLISH + GERMAN, 60).vocab_size
    model = random_m2m(pieces + 108, DIM, 2, DIM + 1, 2)
    model.model.shared.weight.data[pieces:] *= 0.3  # or it would write little but codes
    model.generation_config.suppress_tokens += list(range(pieces + 100, pieces + 108))
    model.save_pretrained(folder)
    record_coded(folder, model, "en", "de")


def nllb(folder: Path) -> None:
    """With tokenizer.json alone, and codes whose languages are hard to name."""
    codes = ["ace_Arab", "ace_Latn", "aka_Latn", "arb_Arab", "deu_Latn", "eng_Latn"]
    codes += ["srp_Cyrl", "twi_Latn", "zho_Hans", "zho_Hant"]
    size = len(write_nllb_tokenizer(folder, ENGLISH + GERMAN, 60, codes))
    (folder / "sentencepiece.bpe.model").unlink()
    model = random_m2m(size + 2, DIM, 1, DIM + 1, 2)
    model.generation_config.suppress_tokens += [size, size + 1]
    model.save_pretrained(folder)
    record_coded(folder, model, "eng_Latn", "deu_Latn")


def main() -> None:
    transformers.logging.disable_progress_bar()
    for record in (bert, classifier, marian, marian_separate, m2m_100, nllb, t5, t5_gated):
        torch.manual_seed(1)
        folder = Path(sys.argv[1]) / record.__name__.replace("_", "-")
        shutil.rmtree(folder, ignore_errors=True)
        record(folder)


if __name__ == "__main__":
    main()
