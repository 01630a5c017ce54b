"""Where each public file comes from, and how the small tables are made from theirs."""

from collections.abc import Callable
from pathlib import Path

from ..core.dictionary import Dictionary
from ..core.embeddings import Embeddings
from ..core.maps import normalise, projection
from ..formats.dictionaries import load_dictionary
from ..formats.frequency import by_frequency
from ..formats.hub import LOWEST_ZIPF
from ..formats.npz import write_npz
from ..formats.spacy_models import installed
from ..formats.vectors import load_embeddings
from .downloads import fetch, local, locate

BERT_MODELS = {
    "en": "google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594",
    "de": "google-bert/bert-base-german-cased@0b061b4f7ce140d10dce6b6bd8a77da8ec80931b",
}
WORD2VEC_URL = (
    "https://raw.githubusercontent.com/THUNLP-MT/UBiLexAT/"
    "6d7d1dd534879553769a4fa4b3ce28b7ec96ba7f/data/es-en"
)
WORD2VEC_SHA256 = {
    "en": "65662092aeaf29b6b2e1ffb3db4eb324a80dcba0815f113689cea97774ac7b9e",
    "es": "c1a9f61f6636db4dd05c0ddc628cef4b00185bfa8cf37f13c68e41c6a80d703f",
}
SPACY_URL = "https://github.com/explosion/spacy-models/releases/download"
SPACY_VERSION = "3.8.0"
SPACY_MODELS = {"en": "en_core_web_lg", "zh": "zh_core_web_lg"} | {
    language: f"{language}_core_news_md" for language in ("es", "fr", "ro")
}
"""Any other language has its `xx_core_news_lg`."""
FASTTEXT_URL = "https://dl.fbaipublicfiles.com/fasttext/vectors-wiki"
FASTTEXT_WORDS = 200_000
MUSE_URL = "https://dl.fbaipublicfiles.com/arrival/dictionaries"
MUSE_SPLITS = {"train": ".0-5000", "test": ".5000-6500", "full": ""}


def small_table(table: Embeddings) -> Embeddings:
    """The 10,000 most frequent words, normalised, on their 300 principal components."""
    table = table.head(10_000)
    vectors = normalise(table.vectors)
    return Embeddings(table.words, normalise(projection(vectors, 300)(vectors)))


def _derived(stem: str, address: str, read: Callable[[], Embeddings]) -> Embeddings:
    def make(path: Path) -> None:
        write_npz(small_table(read()), path)

    return load_embeddings(local(f"{stem}.vec.gz") or locate(f"{stem}.npz", address, make))


def bert(language: str) -> Embeddings:
    model = BERT_MODELS[language]
    address = f"https://huggingface.co/{model.partition('@')[0]}"
    return _derived(
        f"bert/{language}", address, lambda: load_embeddings(f"hf:{model}", language=language)
    )


def word2vec(language: str) -> Embeddings:
    file = f"word2vec.{language}"
    path = fetch(f"word2vec-es-en/{file}", f"{WORD2VEC_URL}/{file}", WORD2VEC_SHA256[language])
    return load_embeddings(path)


def spacy(language: str, max_vocab: int | None = None) -> Embeddings:
    """A model from BIOSPERE_DATA, else the installed one, else its wheel from spaCy's releases."""
    model = SPACY_MODELS.get(language, f"{language}_core_news_lg")
    wheel = f"{model}-{SPACY_VERSION}-py3-none-any.whl"
    at_hand = local(f"spacy/{model}") or local(f"spacy/{wheel}") or installed(model)
    path = at_hand or fetch(f"spacy/{wheel}", f"{SPACY_URL}/{model}-{SPACY_VERSION}/{wheel}")
    table = load_embeddings(f"spacy:{path}", max_vocab or FASTTEXT_WORDS)
    table.origin["name"] = f"spacy:{model}"
    return table


def small_french() -> Embeddings:
    return _derived(
        "fasttext/fr", SPACY_URL, lambda: by_frequency(spacy("fr"), "fr", lowest=LOWEST_ZIPF)
    )


def fasttext(language: str, max_vocab: int | None = None) -> Embeddings:
    """Wikipedia fastText vectors. Only the rows that are needed are downloaded."""
    words, file = max_vocab or FASTTEXT_WORDS, f"wiki.{language}.vec"
    path = local(f"fasttext/{file}") or fetch(
        f"fasttext/first-{words}/{file}", f"{FASTTEXT_URL}/{file}", lines=words + 1
    )
    return load_embeddings(path, words)


def through_english(source: str, target: str, split: str) -> Dictionary:
    """Two words count as a pair if MUSE gives them the same English word, which is a looser test."""
    onwards: dict[str, list[str]] = {}
    for part in ("train", "test"):
        for english, word in muse("en", target, part).pairs:
            onwards.setdefault(english, []).append(word)
    known = muse(source, "en", split).pairs
    pairs = [(a, b) for a, english in known for b in onwards.get(english, [])]
    return Dictionary(pairs, f"MUSE {source}-en-{target} {split}")


def muse(source: str, target: str, split: str) -> Dictionary:
    file = f"{source}-{target}{MUSE_SPLITS[split]}.txt"
    pairs = load_dictionary(fetch(f"muse/{file}", f"{MUSE_URL}/{file}")).pairs
    return Dictionary(pairs, f"MUSE {source}-{target} {split}")


def built_in() -> Dictionary:
    pairs = load_dictionary(Path(__file__).with_name("en-de.model-labelled.tsv")).pairs
    return Dictionary(pairs, "built-in en-de (model-labelled)")
