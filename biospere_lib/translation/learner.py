"""One step of learning without parallel text: denoising, back-translation, and the adversary."""

from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from .decoding import decode, decode_all, mixed_precision
from .lexicon import PAD, START, Lexicon
from .loss import smoothed_cross_entropy
from .network import Memory, Network, padded
from .noise import dropped, shuffled, swapped
from .settings import NetworkSettings, TrainSettings

Sentences = list[list[int]]
Pool = list[tuple[list[int], list[int]]]
WARM_UP = 50
POOL = 8
"""Batches are drawn this many at a time and sorted by length, so that little is padding."""


class Learner:
    def __init__(
        self,
        lexicon: Lexicon,
        texts: list[Sentences],
        shape: NetworkSettings,
        settings: TrainSettings,
        device: torch.device,
    ) -> None:
        self.texts, self.settings = texts, settings
        self.network = Network(lexicon, shape).to(device)
        self.discriminator = _discriminator(shape.hidden, settings.discriminator or 1).to(device)
        trained = [one for one in self.network.parameters() if one.requires_grad]
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(trained, betas=(settings.momentum, 0.98), fused=True),
            torch.optim.RMSprop(self.discriminator.parameters(), 5e-4),
        ]
        self.translations = [
            [[side.partners[word] for word in sentence] for sentence in text]
            for side, text in zip(lexicon.sides, texts, strict=True)
        ]
        """Each text in the other language: word by word at first, and then by the network."""
        self._drawn: tuple[int, bool] | None = None
        self._pooled: list[Pool] = []

    def retranslate(self) -> None:
        with mixed_precision(self.network.device):
            self.translations = [
                [one.words for one in decode_all(self.network, text, 1 - language)]
                for language, text in enumerate(self.texts)
            ]

    def step(self, number: int, done: float, live: bool, seed: int) -> float:
        """Learn to produce a batch of each language. The same number draws the same batches."""
        settings, losses, random = self.settings, [], Random(f"{seed} step {number}")
        torch.manual_seed(random.getrandbits(32))
        rate = settings.rate * min(
            1, (number + 1) / WARM_UP, 1.5 * (1 - done) if settings.anneal else 1
        )
        self.optimisers[0].param_groups[0]["lr"] = rate
        for optimiser in self.optimisers:
            optimiser.zero_grad()
        pools = self._pools(number // POOL, live, seed)
        for language, pool in enumerate(pools):
            with mixed_precision(self.network.device):
                loss = self._loss(language, pool, number % POOL, random)
            loss.backward()
            losses.append(loss.detach())
        nn.utils.clip_grad_norm_(self.network.parameters(), 5)
        for optimiser in self.optimisers:
            optimiser.step()
        return float(sum(losses)) / 2

    def _pools(self, number: int, live: bool, seed: int) -> list[Pool]:
        """For each language, sentences with their translations, in batches of like length."""
        if self._drawn != (number, live):
            self._drawn, self._pooled = (number, live), []
            random, size = Random(f"{seed} pool {number}"), self.settings.batch
            for language, (text, translated) in enumerate(zip(self.texts, self.translations)):
                rows = sorted(
                    random.choices(range(len(text)), k=POOL * size), key=lambda n: len(text[n])
                )
                rows = [
                    row
                    for n in random.sample(range(POOL), POOL)
                    for row in rows[n * size : (n + 1) * size]
                ]
                sentences, others = [text[row] for row in rows], [translated[row] for row in rows]
                if live:
                    with mixed_precision(self.network.device):
                        others = [
                            one.words for one in decode(self.network, sentences, 1 - language)
                        ]
                self._pooled.append(list(zip(sentences, others)))
        return self._pooled

    def _loss(self, language: int, pool: Pool, place: int, random: Random) -> Tensor:
        settings, network = self.settings, self.network
        sentences, translations = zip(*pool[place * settings.batch :][: settings.batch])
        inputs = {language: sentences} if settings.denoising else {}
        if settings.back_translation != "none":
            inputs[1 - language] = translations
        mix = swapped if settings.noise == "swaps" else shuffled
        noisy = [
            mix(dropped(s, settings.drop, random), random) for part in inputs.values() for s in part
        ]
        memory = network.encode(padded(noisy, network.device), list(inputs))
        goals = padded(sentences * len(inputs), network.device)
        outputs = network.decode(pad(goals[:, :-1], (1, 0), value=START), language, memory)[0]
        real = goals != PAD
        logits = network.logits(outputs[real], language)
        loss = smoothed_cross_entropy(logits, goals[real], settings.smoothing)
        return loss + self._adversarial(memory, list(inputs)) if settings.discriminator else loss

    def _adversarial(self, memory: Memory, languages: list[int]) -> Tensor:
        """The discriminator learns each state's language, and the encoder to seem the other."""
        labels = torch.tensor(languages, device=memory.states.device) * 0.8 + 0.1
        labels = labels.repeat_interleave(memory.padding.numel() // len(languages))
        real = ~memory.padding.flatten()
        states, labels = memory.states.flatten(0, 1)[real], labels[real, None]
        judging = binary_cross_entropy_with_logits(self.discriminator(states.detach()), labels)
        fixed = {name: one.detach() for name, one in self.discriminator.named_parameters()}
        opinions = torch.func.functional_call(self.discriminator, fixed, states)
        return judging + self.settings.adversarial * binary_cross_entropy_with_logits(
            opinions, 1 - labels
        )


def _discriminator(inputs: int, width: int) -> nn.Module:
    hidden = [(nn.Linear(size, width), nn.LeakyReLU(0.2)) for size in (inputs, width, width)]
    return nn.Sequential(*(part for layer in hidden for part in layer), nn.Linear(width, 1))
