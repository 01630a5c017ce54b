"""Greedy and beam decoding of whole batches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched, groupby
from typing import NamedTuple

import torch
from torch import Tensor

from .lexicon import END, PAD, START
from .network import Network, padded

ROWS_AT_ONCE = 512
REWARDED_LENGTH = 1.15
"""A word earns its reward in a beam up to this many times the source's length."""


class Decoded(NamedTuple):
    words: list[int]
    attended: list[int]
    """For each word, the place in the source that it looked at most."""


@contextmanager
def _evaluating(network: Network) -> Iterator[None]:
    training = network.training
    try:
        with torch.no_grad():
            network.eval()
            yield
    finally:
        network.train(training)


def decode_all(
    network: Network, sentences: Sequence[Sequence[int]], language: int, beam: int = 1
) -> list[Decoded]:
    """Translate into `language`. Batches are of one length, so padding never affects a line."""
    results: dict[int, Decoded] = {}
    order = sorted(range(len(sentences)), key=lambda n: len(sentences[n]))
    for _, group in groupby(order, lambda n: len(sentences[n])):
        for batch in batched(group, -(-ROWS_AT_ONCE // beam), strict=False):
            results |= zip(batch, decode(network, [sentences[n] for n in batch], language, beam))
    return [results[n] for n in range(len(sentences))]


def decode(
    network: Network, sentences: Sequence[Sequence[int]], language: int, beam: int = 1
) -> list[Decoded]:
    """Beam search, which is greedy at a width of one."""
    with _evaluating(network):
        memory = network.encode(padded(sentences, network.device), [1 - language])
        origin = torch.arange(len(sentences), device=network.device)
        memory, state = memory.select(origin.repeat_interleave(beam)), None
        limit = len(max(sentences, key=len)) * 3 // 2 + 4
        scores = torch.full((len(sentences), beam), -torch.inf, device=network.device)
        scores[:, 0] = 0
        # For each hypothesis and step: the word, and the place that was attended.
        paths = origin.new_full((len(sentences) * beam, 1, 2), START)
        finished: dict[int, Decoded] = {}
        for step in range(1, limit + 1):
            outputs, state, attention = network.decode(paths[:, -1:, 0], language, memory, state)
            logits = network.logits(outputs[:, 0], language)
            logits[:, [PAD, START, END] if step == 1 else [PAD, START]] = -torch.inf
            if beam == 1:
                words = logits.float().argmax(1)
            else:
                rewarded = step <= REWARDED_LENGTH * ((~memory.padding).sum(1) - 1)
                rewards = float(network.settings.word_reward) * rewarded
                scores, parents, words = _extended(scores, logits, paths[:, -1, 0], rewards)
                paths, attention = paths[parents], attention[parents]
                state = [s[:, parents] for s in state]
            paths = torch.cat([paths, torch.stack([words, attention.argmax(1)], 1)[:, None]], 1)
            done = (words == END).view(-1, beam).all(1) | (step == limit)
            if done.any():
                grouped = paths.unflatten(0, (-1, beam))
                finished |= zip(origin[done].tolist(), _best(grouped[done, :, 1:], scores[done]))
                if done.all():
                    break
                going = (~done).repeat_interleave(beam).nonzero()[:, 0]
                origin, scores, paths = origin[~done], scores[~done], paths[going]
                memory, state = memory.select(going), [s[:, going] for s in state]
    return [finished[n] for n in range(len(sentences))]


def _extended(
    scores: Tensor, logits: Tensor, last: Tensor, rewards: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The best continuations of each sentence: their scores, parents' rows and words."""
    count, beam = scores.shape
    gains = logits.float().log_softmax(1)
    gains[:, END] -= rewards
    gains += rewards[:, None]
    # A hypothesis that has ended can only stay as it is.
    gains[last == END] = -torch.inf
    gains[last == END, END] = 0
    gains, words = gains.topk(min(beam, gains.shape[1]))
    scores, places = (scores.view(-1, 1) + gains).view(count, -1).topk(beam)
    parents = places // gains.shape[1] + beam * torch.arange(count, device=scores.device)[:, None]
    words = words.view(count, -1).gather(1, places).masked_fill(scores.isinf(), END)
    return scores, parents.flatten(), words.flatten()


def _best(paths: Tensor, scores: Tensor) -> list[Decoded]:
    lengths = (paths[..., 0] != END).sum(2)
    rows, best = torch.arange(len(paths), device=paths.device), scores.argmax(1)
    chosen = zip(paths[rows, best].mT.tolist(), lengths[rows, best].tolist())
    return [Decoded(words[:length], places[:length]) for (words, places), length in chosen]
