"""The published systems and our hybrid are one network and one loop, under different settings."""

from typing import Any, Literal

from ..core.settings import Settings, Stages, setting


class NetworkSettings(Settings):
    cell: Literal["gru", "lstm"] = setting("lstm", "The recurrent cell")
    layers: int = setting(1, "Of the encoder and of each decoder", ge=1, le=8)
    hidden: int = setting(256, "Width of the states", ge=2, le=4096, multiple_of=2)
    width: int = setting(192, "Most dimensions of a word vector", ge=2, le=4096)
    dropout: float = setting(0.15, "On word vectors and outputs", ge=0, lt=1)
    frozen: bool = setting(False, "Keep the encoder's word vectors fixed")
    decoders: Literal[1, 2] = setting(1, "One for both languages, or one each")
    feeding: bool = setting(False, "Feed each attentional state to the next step")
    shortcut: bool = setting(True, "Let attended word vectors reach the output")
    aligned: bool = setting(True, "Start from the alignment, and not at random")
    contexts: bool = setting(True, "Describe words by their contexts too, and place missing ones")
    tied: bool = setting(True, "A decoder's word vectors also score its output")
    marked: bool = setting(True, "Add a vector for the language to each word that it reads")
    copying: bool = setting(True, "For an unknown word, say that of the attended token")
    word_reward: float = setting(2.2, "What a word earns in a beam, so that it is not cut short")


class TrainSettings(Settings):
    steps: int = setting(8000, "Steps, each of a batch in each language", ge=1)
    iterations: int = setting(12, "Parts of the run, each scored at its end", ge=1)
    batch: int = setting(32, "Sentences for each loss", ge=1)
    rate: float = setting(3e-3, "Adam's highest learning rate", gt=0)
    vector_rate: float = setting(0.25, "Factor on it for the word vectors", ge=0)
    anneal: bool = setting(True, "Lower the rate to zero over the run")
    steadied: bool = setting(True, "Warm up the rate, clip the gradient, and let Adam's β₂ be 0.98")
    momentum: float = setting(0.9, "Adam's β₁", ge=0, lt=1)
    smoothing: float = setting(0.1, "Label smoothing", ge=0, lt=1)
    noise: Literal["swaps", "shuffle"] = setting("shuffle", "Which paper's noise")
    drop: float = setting(0.15, "Share of the words that noise drops", ge=0, lt=1)
    noisy_share: float = setting(0, "Share of the back-translations that get noise", ge=0, le=1)
    common_drop: float = setting(0, "Chance that the others lose a common word", ge=0, lt=1)
    literal_share: float = setting(0, "Share of them that stay word by word", ge=0, le=1)
    length_gap: float = setting(0.15, "So do those whose length is off by a larger share", ge=0)
    denoising: bool = setting(True, "Rebuild sentences from noisy copies")
    denoised_share: float = setting(
        1, "First share of the run that does, if it back-translates", gt=0, le=1
    )
    back_translation: Literal["live", "previous", "none"] = setting(
        "previous", "Also from this model's translations, or the last iteration's"
    )
    word_by_word: int = setting(1, "Iterations that use noisy word-by-word instead", ge=0)
    discriminator: int = setting(0, "Width of the discriminator; 0 for none", ge=0)
    adversarial: float = setting(1, "Weight of fooling it", ge=0)
    select: float = setting(0, "Last share of the run to keep the best round trip of", ge=0, le=1)
    longest: int = setting(50, "Most tokens in a training sentence", ge=2)
    words: int = setting(20_000, "Most words in each vocabulary", ge=10)


STAGES: Stages = {"network": NetworkSettings, "train": TrainSettings}

_WITHOUT_OUR_ADDITIONS = {
    "network.width": 300,
    "network.feeding": True,
    "network.shortcut": False,
    "network.contexts": False,
    "network.tied": False,
    "network.marked": False,
    "network.copying": False,
    "network.word_reward": 0,
    "train.vector_rate": 1,
    "train.noisy_share": 1,
    "train.length_gap": 100,
    "train.anneal": False,
    "train.steadied": False,
    "train.smoothing": 0,
}
_ARTETXES_DESIGN = {
    "network.cell": "gru",
    "network.frozen": True,
    "network.decoders": 2,
    "train.noise": "swaps",
    "train.back_translation": "live",
}
_ARTETXE = {
    **_WITHOUT_OUR_ADDITIONS,
    **_ARTETXES_DESIGN,
    "network.layers": 2,
    "network.hidden": 600,
    "network.dropout": 0.3,
    "train.steps": 300_000,
    "train.batch": 50,
    "train.rate": 2e-4,
    "train.drop": 0,
    "train.word_by_word": 0,
}
_LAMPLE = _WITHOUT_OUR_ADDITIONS | {
    "network.layers": 3,
    "network.hidden": 300,
    "network.dropout": 0,
    "train.steps": 60_000,
    "train.drop": 0.1,
    "train.iterations": 3,
    "train.rate": 3e-4,
    "train.momentum": 0.5,
    "train.discriminator": 1024,
    "train.select": 1,
}
_SMALL = {
    "network.layers": 1,
    "network.hidden": 256,
    "network.width": 192,
    "train.steps": 4000,
    "train.batch": 32,
    "train.rate": 2e-3,
}
"""A published system's quick preset changes only its sizes and its rate."""
_HYBRID = _ARTETXES_DESIGN | {
    "network.dropout": 0.2,
    # Once word order is learnt, full noise only teaches the network to distrust its input.
    "train.denoised_share": 0.25,
    "train.common_drop": 0.2,
}
SYSTEMS: dict[str, dict[str, dict[str, Any]]] = {
    "hybrid": {"quick": _HYBRID},
    "artetxe": {"quick": _ARTETXE | _SMALL, "paper": _ARTETXE},
    "lample": {"quick": _LAMPLE | _SMALL | {"train.discriminator": 128}, "paper": _LAMPLE},
}
