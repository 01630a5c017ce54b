"""The input embedding table of a model on the Hugging Face hub, as whole words."""

import json
import re
import struct
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from safetensors.torch import load_file, save

from ..core.embeddings import Embeddings, fold
from ..core.errors import InputError
from .cache import cached
from .limits import check_shape

TABLE = re.compile(
    r"(^|\.)((word|tok|token)_embeddings?|wte|shared|embed_(tokens|in)|tokens_embed)\.weight$"
)
TYPES = {"F32": torch.float32, "F16": torch.float16, "BF16": torch.bfloat16}
LOWEST_ZIPF = 2.8
BYTES = dict(enumerate([*range(33), *range(127, 161), 173], 256))
"""Byte-level BPE writes the unprintable bytes as the characters from U+0100 on."""


def read_input_table(model: str, language: str | None) -> Embeddings:
    """The lower-cased words of `language` that `model` has a token for, most frequent first.

    `model` is OWNER/NAME, or OWNER/NAME@REVISION.
    """
    from wordfreq import available_languages

    if language is None or language not in available_languages():
        raise InputError(
            f"hf:{model} needs the language whose words to keep (--source-language and "
            f"--target-language), one of: {', '.join(sorted(available_languages()))}."
        )
    name = re.sub(r"[^\w@.-]", "--", model)
    path = cached(f"hub/{name}.safetensors", lambda out: out.write_bytes(_download(model)))
    stored = load_file(path)
    table = Embeddings(json.loads(stored["words"].numpy().tobytes()), stored["vectors"])
    return by_frequency(table, language)


def by_frequency(table: Embeddings, language: str) -> Embeddings:
    """The words with a Zipf value of 2.8 or more in `language`, most frequent first."""
    from wordfreq import get_frequency_dict

    listed = get_frequency_dict(language)  # case-folded, so that ß is ss
    frequency = {word: listed.get(word.casefold(), 0) for word in table.words}
    kept = [word for word in table.words if frequency[word] >= 0.999 * 10 ** (LOWEST_ZIPF - 9)]
    return table.select(table.rows[word] for word in sorted(kept, key=lambda w: -frequency[w]))


def plain_words(spellings: Iterable[tuple[str, int]]) -> dict[str, int]:
    """The first row of each alphabetic word of two or more letters, lower-cased."""
    rows: dict[str, int] = {}
    for word, row in spellings:
        if len(word) > 1 and word.isalpha():
            rows.setdefault(fold(word), row)
    return rows


def whole_words(tokenizer_json: str | bytes) -> Iterator[tuple[str, int]]:
    """The text and row of each token that can stand as a word."""
    tokenizer = json.loads(tokenizer_json)
    vocabulary = tokenizer["model"]["vocab"]
    if isinstance(vocabulary, list):  # SentencePiece's unigram model lists tokens with scores
        vocabulary = {token: row for row, (token, _) in enumerate(vocabulary)}
    # WordPiece marks the pieces inside a word. The others mark its start or its end.
    marker = max(("##", "Ġ", "▁", "</w>"), key=lambda m: sum(m in token for token in vocabulary))
    as_bytes = marker == "Ġ" or "ByteLevel" in json.dumps(tokenizer.get("pre_tokenizer"))
    for token, row in sorted(vocabulary.items(), key=lambda item: item[1]):
        word = token.replace(marker, "")
        if as_bytes:
            word = word.translate(BYTES).encode("latin-1", "replace").decode(errors="replace")
        if (marker in token) != (marker == "##"):
            yield word, row


def _download(model: str) -> bytes:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "IProgress")  # tqdm's, in a notebook with no widgets
        from huggingface_hub import HfFileSystem

    repository, _, revision = model.partition("@")
    try:
        hub = HfFileSystem()
        with hub.open(
            f"{repository}/tokenizer.json", revision=revision or None, cache_type="none"
        ) as file:
            rows = plain_words(whole_words(file.read(file.size)))
        vectors = _read_table(hub, repository, revision or None)[list(rows.values())]
    except InputError:
        raise
    except Exception as error:  # the hub's client lets its transport's errors through
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot get tokenizer.json and safetensors weights from "
            f"https://huggingface.co/{repository}: {reason}."
        ) from error
    words = torch.frombuffer(bytearray(json.dumps(list(rows)).encode()), dtype=torch.uint8)
    return save({"words": words, "vectors": vectors})


def _read_table(hub: Any, repository: str, revision: str | None) -> torch.Tensor:
    """Fetch the one tensor by a ranged read, and leave the rest of the model on the hub."""
    file = "model.safetensors"
    index = f"{repository}/{file}.index.json"
    if not hub.exists(f"{repository}/{file}", revision=revision):
        shards = json.loads(hub.read_text(index, revision=revision))["weight_map"]
        file = next((shard for name, shard in shards.items() if TABLE.search(name)), file)
    with hub.open(f"{repository}/{file}", revision=revision, cache_type="none") as weights:
        (header_size,) = struct.unpack("<Q", weights.read(8))
        tensors = json.loads(weights.read(header_size))
        table = next((entry for name, entry in tensors.items() if TABLE.search(name)), None)
        if table is None or table["dtype"] not in TYPES:
            raise InputError(f"{repository} has no input table of floating-point numbers.")
        check_shape(repository, *table["shape"])
        start, end = table["data_offsets"]
        weights.seek(8 + header_size + start)
        data = bytearray(weights.read(end - start))
    return torch.frombuffer(data, dtype=TYPES[table["dtype"]]).reshape(table["shape"])
