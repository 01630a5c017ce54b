"""The two systems are one network and one loop, under different settings."""

from typing import Any, Literal

from pydantic import Field

from ..stage import Settings


class NetworkSettings(Settings):
    cell: Literal["gru", "lstm"] = Field(default="lstm", description="The recurrent cell")
    layers: int = Field(default=1, ge=1, le=8, description="Of the encoder and of each decoder")
    hidden: int = Field(
        default=256, ge=2, le=4096, multiple_of=2, description="Width of the states"
    )
    width: int = Field(default=192, ge=2, le=4096, description="Most dimensions of a word vector")
    dropout: float = Field(default=0.15, ge=0, lt=1, description="On word vectors and outputs")
    frozen: bool = Field(default=False, description="Keep the encoder's word vectors fixed")
    decoders: Literal[1, 2] = Field(default=1, description="One for both languages, or one each")
    feeding: bool = Field(default=False, description="Feed each attentional state to the next step")
    shortcut: bool = Field(default=True, description="Let attended word vectors reach the output")
    aligned: bool = Field(default=True, description="Start from the alignment, and not at random")


class TrainSettings(Settings):
    steps: int = Field(default=8000, ge=1, description="Steps, each of a batch in each language")
    iterations: int = Field(
        default=12, ge=1, description="Parts of the run, each scored at its end"
    )
    batch: int = Field(default=32, ge=1, description="Sentences for each loss")
    rate: float = Field(default=3e-3, gt=0, description="Adam's highest learning rate")
    vector_rate: float = Field(default=0.25, ge=0, description="Factor on it for the word vectors")
    anneal: bool = Field(default=True, description="Lower the rate to zero over the run")
    momentum: float = Field(default=0.9, ge=0, lt=1, description="Adam's β₁")
    smoothing: float = Field(default=0.1, ge=0, lt=1, description="Label smoothing")
    noise: Literal["swaps", "shuffle"] = Field(default="shuffle", description="Which paper's noise")
    drop: float = Field(default=0.15, ge=0, lt=1, description="Share of the words that noise drops")
    noisy_share: float = Field(
        default=0, ge=0, le=1, description="Share of the back-translations that get noise"
    )
    common_drop: float = Field(
        default=0, ge=0, lt=1, description="Chance that the others lose one of the commonest words"
    )
    literal_share: float = Field(
        default=0, ge=0, le=1, description="Share of the back-translations that stay word by word"
    )
    length_gap: float = Field(
        default=0.15, ge=0, description="So do those whose length is off by a larger share"
    )
    denoising: bool = Field(default=True, description="Rebuild sentences from noisy copies")
    denoised_share: float = Field(
        default=1, gt=0, le=1, description="First share of the run that does, if it back-translates"
    )
    back_translation: Literal["live", "previous", "none"] = Field(
        default="previous",
        description="Also from this model's translations, or the last iteration's",
    )
    word_by_word: int = Field(
        default=1, ge=0, description="Iterations that use noisy word-by-word instead"
    )
    discriminator: int = Field(
        default=0, ge=0, description="Width of the discriminator; 0 for none"
    )
    adversarial: float = Field(default=1, ge=0, description="Weight of fooling it")
    select: float = Field(
        default=0,
        ge=0,
        le=1,
        description="Last share of the run in which the best round trip is kept",
    )
    longest: int = Field(default=50, ge=2, description="Most tokens in a training sentence")
    words: int = Field(default=20_000, ge=10, description="Most words in each vocabulary")


STAGES: dict[str, type[Settings]] = {"network": NetworkSettings, "train": TrainSettings}

_ARTETXE = {
    "network.cell": "gru",
    "network.frozen": True,
    "network.decoders": 2,
    "train.noise": "swaps",
    "train.back_translation": "live",
}
_LAMPLE = {"train.discriminator": 128, "train.select": 1}
_QUICK = {
    "network.frozen": True,
    "network.dropout": 0.2,
    # Once word order is learnt, full noise only teaches the network to distrust its input.
    "train.denoised_share": 0.25,
    "train.common_drop": 0.2,
}
_PUBLISHED = {
    "network.width": 300,
    "network.feeding": True,
    "network.shortcut": False,
    "train.vector_rate": 1,
    "train.noisy_share": 1,
    "train.length_gap": 100,
    "train.anneal": False,
    "train.smoothing": 0,
}

SYSTEMS: dict[str, dict[str, dict[str, Any]]] = {
    "artetxe": {
        "quick": _ARTETXE | _QUICK,
        "paper": _ARTETXE
        | _PUBLISHED
        | {
            "network.layers": 2,
            "network.hidden": 600,
            "network.dropout": 0.3,
            "train.steps": 300_000,
            "train.batch": 50,
            "train.rate": 2e-4,
            "train.drop": 0,
            "train.word_by_word": 0,
        },
    },
    "lample": {
        # An early model is nearly word by word, which makes a good round trip and a poor translator.
        "quick": _LAMPLE | _QUICK | {"train.adversarial": 0.1, "train.select": 0.25},
        "paper": _LAMPLE
        | _PUBLISHED
        | {
            "network.layers": 3,
            "network.hidden": 300,
            "network.dropout": 0,
            "train.steps": 60_000,
            "train.drop": 0.1,
            "train.iterations": 3,
            "train.rate": 3e-4,
            "train.momentum": 0.5,
            "train.discriminator": 1024,
        },
    },
}
