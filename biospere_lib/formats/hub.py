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
from ..core.tokens import UNSPACED, is_word
from .cache import cached
from .frequency import by_frequency
from .limits import check_shape

TABLE = re.compile(
    r"(^|\.)((word|tok|token)_embeddings?|wte|shared|embed_(tokens|in)|tokens_embed)\.weight$"
)
TYPES = {"F32": torch.float32, "F16": torch.float16, "BF16": torch.bfloat16}
LOWEST_ZIPF = 2.8
BYTES = dict(enumerate([*range(33), *range(127, 161), 173], 256))
"""Byte-level BPE writes the unprintable bytes as the characters from U+0100 on."""


def read_input_table(model: str, language: str) -> Embeddings:
    """The lower-cased words of `language` that `model` has a token for, most frequent first.

    `model` is OWNER/NAME, or OWNER/NAME@REVISION.
    """
    name = re.sub(r"[^\w@.-]", "--", model)
    path = cached(f"hub-words/{name}.safetensors", lambda out: out.write_bytes(_download(model)))
    stored = load_file(path)
    table = Embeddings(json.loads(stored["words"].numpy().tobytes()), stored["vectors"])
    return by_frequency(table, language, lowest=LOWEST_ZIPF)


def plain_words(spellings: Iterable[tuple[str, int]]) -> dict[str, int]:
    """The first row of each word of letters, lower-cased. A lone letter with case is no word."""
    rows: dict[str, int] = {}
    for word, row in spellings:
        if is_word(word) and (len(word) > 1 or word.lower() == word.upper()):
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
        if (marker in token) != (marker == "##") or UNSPACED.fullmatch(word):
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
        check_shape(repository, *table["shape"], advice="")
        start, end = table["data_offsets"]
        weights.seek(8 + header_size + start)
        data = bytearray(weights.read(end - start))
    return torch.frombuffer(data, dtype=TYPES[table["dtype"]]).reshape(table["shape"])
