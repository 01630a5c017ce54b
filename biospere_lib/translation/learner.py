"""One step of learning without parallel text: denoising, back-translation, and the adversary."""

from copy import deepcopy
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from ..core.devices import mixed_precision
from .decoding import decode
from .lexicon import PAD, START, UNKNOWN, Lexicon
from .loss import smoothed_cross_entropy
from .network import Memory, Network, padded
from .noise import commonness, dropped, shuffled, swapped
from .settings import NetworkSettings, TrainSettings

type Sentences = list[list[int]]
WARM_UP = 50
POOL = 8
"""Batches are drawn this many at a time and sorted by length, so that little is padding."""


class Batch(NamedTuple):
    goals: Sentences
    inputs: dict[int, Sentences]
    """What the goals are rebuilt from, by language: noisy copies, and translations."""


class Learner:
    def __init__(
        self,
        lexicon: Lexicon,
        texts: list[Sentences],
        shape: NetworkSettings,
        settings: TrainSettings,
        device: torch.device,
    ) -> None:
        self.lexicon, self.texts, self.settings = lexicon, texts, settings
        # Common words are those that a decoder should supply itself, so they may be dropped.
        self.commonness = [commonness(w for s in t for w in s if w != UNKNOWN) for t in texts]
        self.network = Network(lexicon, shape).to(device)
        self.previous = deepcopy(self.network)
        """The network as the last iteration left it."""
        for module in self.previous.modules():
            if isinstance(module, nn.RNNBase):
                module.flatten_parameters()  # a copy loses the layout that cuDNN needs
        self.discriminator = _discriminator(shape.hidden, settings.discriminator or 1).to(device)
        rest = [one for name, one in self.network.named_parameters() if "tables" not in name]
        groups = [{"params": rest}, {"params": list(self.network.tables)}]
        betas = settings.momentum, 0.98 if settings.steadied else 0.999
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(groups, betas=betas, fused=True),
            torch.optim.RMSprop(self.discriminator.parameters(), 5e-4),
        ]

    def learn(self, first_step: int, done: float, literal: bool, seed: int) -> float:
        """Take `POOL` steps, and return their mean loss. The same arguments draw the same batches.

        `done` is the share of the run that is over, and `literal` translates word by word.
        """
        settings, random = self.settings, Random(f"{seed} {first_step}")
        torch.manual_seed(random.getrandbits(32))
        early = done <= settings.denoised_share or settings.back_translation == "none"
        denoising, losses = settings.denoising and early, []
        pools = [self._batches(language, literal, denoising, random) for language in (0, 1)]
        for step, batches in enumerate(zip(*pools), first_step + 1):
            warmth = step / WARM_UP if settings.steadied else 1
            share = min(1, warmth, 1.5 * (1 - done) if settings.anneal else 1)
            for group, factor in zip(self.optimisers[0].param_groups, (1, settings.vector_rate)):
                group["lr"] = settings.rate * share * factor
            for language, batch in enumerate(batches):
                with mixed_precision(self.network.device):
                    loss = self._loss(language, batch)
                loss.backward()
                losses.append(loss.detach())
            if settings.steadied:
                nn.utils.clip_grad_norm_(self.network.parameters(), 5)
            for optimiser in self.optimisers:
                optimiser.step()
                optimiser.zero_grad()
        return float(torch.stack(losses).mean())

    def _batches(
        self, language: int, literal: bool, denoising: bool, random: Random
    ) -> list[Batch]:
        settings, size = self.settings, self.settings.batch
        goals = sorted(random.choices(self.texts[language], k=POOL * size), key=len)
        inputs = {language: [self._noisy(one, random) for one in goals]} if denoising else {}
        if settings.back_translation != "none":
            learnt = {} if literal else self._own_translations(goals, language, random)
            partners = self.lexicon.sides[language].partners
            translations = (learnt.get(n) or [partners[w] for w in g] for n, g in enumerate(goals))
            inputs[1 - language] = [
                self._noisy(words, random)
                if literal or random.random() < settings.noisy_share
                else dropped(words, settings.common_drop, random, self.commonness[1 - language])
                for words in translations
            ]
        parts = [slice(n * size, (n + 1) * size) for n in random.sample(range(POOL), POOL)]
        return [Batch(goals[p], {n: given[p] for n, given in inputs.items()}) for p in parts]

    def _noisy(self, words: list[int], random: Random) -> list[int]:
        mix = swapped if self.settings.noise == "swaps" else shuffled
        return mix(dropped(words, self.settings.drop, random), random)

    def _own_translations(
        self, goals: Sentences, language: int, random: Random
    ) -> dict[int, list[int]]:
        """The network's translations of most of the goals, by place. The rest stay word by word."""
        settings = self.settings
        asked = [n for n in range(len(goals)) if random.random() >= settings.literal_share]
        if not asked:
            return {}
        teacher = self.network if settings.back_translation == "live" else self.previous
        with mixed_precision(teacher.device):
            found = decode(teacher, [goals[n] for n in asked], 1 - language)
        # One that rambles teaches the other direction to cut short, and the reverse.
        return {
            n: words
            for n, (words, _) in zip(asked, found, strict=True)
            if abs(len(words) - len(goals[n])) <= 1 + settings.length_gap * len(goals[n])
        }

    def _loss(self, language: int, batch: Batch) -> Tensor:
        network, languages = self.network, list(batch.inputs)
        inputs = [sentence for part in batch.inputs.values() for sentence in part]
        memory = network.encode(padded(inputs, network.device), languages)
        goals = padded(batch.goals * len(languages), network.device)
        outputs = network.decode(pad(goals[:, :-1], (1, 0), value=START), language, memory)[0]
        logits = network.logits(outputs[goals != PAD], language)
        loss = smoothed_cross_entropy(logits, goals[goals != PAD], self.settings.smoothing)
        return loss + self._adversarial(memory, languages) if self.settings.discriminator else loss

    def _adversarial(self, memory: Memory, languages: list[int]) -> Tensor:
        """The discriminator learns each state's language, and the encoder to seem the other."""
        labels = torch.tensor(languages, device=memory.states.device) * 0.8 + 0.1
        labels = labels.repeat_interleave(memory.padding.numel() // len(languages))
        real = ~memory.padding.flatten()
        states, labels = memory.states.flatten(0, 1)[real], labels[real, None]
        own_loss = binary_cross_entropy_with_logits(self.discriminator(states.detach()), labels)
        fixed = {name: one.detach() for name, one in self.discriminator.named_parameters()}
        logits = torch.func.functional_call(self.discriminator, fixed, states)
        fooling = binary_cross_entropy_with_logits(logits, 1 - labels)
        return own_loss + self.settings.adversarial * fooling


def _discriminator(inputs: int, width: int) -> nn.Module:
    hidden = [(nn.Linear(size, width), nn.LeakyReLU(0.2)) for size in (inputs, width, width)]
    return nn.Sequential(*(part for layer in hidden for part in layer), nn.Linear(width, 1))
