"""One encoder for both languages, and attentional decoding into either."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear

from ..core.linalg import unit
from .lexicon import END, PAD, Lexicon
from .settings import NetworkSettings

SHORTCUT = 12


class Memory(NamedTuple):
    """What the encoder made of a batch."""

    states: Tensor
    vectors: Tensor
    """The words' own vectors."""
    padding: Tensor

    def select(self, rows: Tensor) -> Memory:
        return Memory(*(part[rows] for part in self))


def padded(sentences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """A row for each sentence, ended and padded."""
    longest = max(map(len, sentences))
    return torch.tensor([[*s, END, *[PAD] * (longest - len(s))] for s in sentences], device=device)


def _recurrent(inputs: int, hidden: int, settings: NetworkSettings, both_ways: bool) -> nn.RNNBase:
    cell = nn.GRU if settings.cell == "gru" else nn.LSTM
    between = settings.dropout if settings.layers > 1 else 0
    return cell(
        inputs, hidden, settings.layers, batch_first=True, dropout=between, bidirectional=both_ways
    )


class Decoder(nn.Module):
    """Bilinear global attention (Luong et al., 2015). Its state is a list of (…, batch, ·)."""

    def __init__(self, width: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.feeding = settings.feeding
        self.recurrent = _recurrent(width * (1 + self.feeding), settings.hidden, settings, False)
        self.bridge = nn.Linear(settings.hidden, settings.hidden)
        self.query = nn.Linear(settings.hidden, settings.hidden, bias=False)
        self.mix = nn.Linear(2 * settings.hidden, width)
        self.gate = nn.Linear(2 * settings.hidden, 1) if settings.shortcut else None

    def first_state(self, memory: Memory) -> list[Tensor]:
        """From the encoder's final state in each direction."""
        forward, backward = memory.states.chunk(2, -1)
        rows = torch.arange(len(forward), device=forward.device)
        last = forward[rows, (~memory.padding).sum(1) - 1]
        hidden = self.bridge(torch.cat([last, backward[:, 0]], 1)).tanh()
        hidden = hidden.repeat(self.recurrent.num_layers, 1, 1)
        cells = [torch.zeros_like(hidden)] if isinstance(self.recurrent, nn.LSTM) else []
        return [hidden.new_zeros(1, len(last), self.mix.out_features), hidden, *cells]

    def forward(
        self, words: Tensor, state: list[Tensor], memory: Memory
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        """The attentional state after each of the words, the last state, and the last attention."""
        outputs = []
        # Without feeding, no step waits for the attention of the one before.
        for part in words.split(1, 1) if self.feeding else [words]:
            fed, *hidden = state
            inputs = torch.cat([part, fed.transpose(0, 1)], 2) if self.feeding else part
            new: Any
            top, new = self.recurrent(inputs, tuple(hidden) if len(hidden) == 2 else hidden[0])
            scores = self.query(top) @ memory.states.mT
            attention = scores.masked_fill(memory.padding[:, None], -torch.inf).softmax(2)
            both = torch.cat([attention @ memory.states, top], 2)
            output = self.mix(both).tanh()
            if self.gate:
                # In a shared space, the attended word's own vector points at its translation.
                share = SHORTCUT * self.gate(both).sigmoid()
                output = output + share * (attention @ memory.vectors)
            outputs.append(output)
            state = [outputs[-1][None, :, -1], *(new if len(hidden) == 2 else [new])]
        return torch.cat(outputs, 1), state, attention[:, -1]


class Network(nn.Module):
    """Languages are 0 for the source and 1 for the target.

    If they are `tied`, a decoder's word vectors start from the shared space and also score its
    output. So it can say a word's translation before it has seen any.
    """

    def __init__(self, lexicon: Lexicon, settings: NetworkSettings) -> None:
        super().__init__()
        tables = [side.vectors.cpu() for side in lexicon.sides]
        width, self.settings = tables[0].shape[1], settings
        self.scale = width**0.5 / 2
        # Beside a frozen encoder, only tied word vectors have reason to start from the shared space.
        fresh = settings.frozen and not settings.tied
        self.tables = nn.ParameterList(
            unit(torch.randn_like(t)) if fresh else t.clone() for t in tables
        )
        self.output_layers = nn.ParameterList(
            torch.empty_like(table).uniform_(-0.05, 0.05) for table in tables if not settings.tied
        )
        self.fixed_tables = nn.ParameterList(
            nn.Parameter(table.clone(), requires_grad=False) for table in tables if settings.frozen
        )
        self.biases = nn.ParameterList(torch.zeros(len(table)) for table in tables)
        # Added to each word that a decoder reads, so that a shared one knows what it is speaking.
        self.languages = nn.Parameter(0.3 * torch.randn(2, width))
        self.encoder = _recurrent(width, settings.hidden // 2, settings, both_ways=True)
        self.decoders = nn.ModuleList(Decoder(width, settings) for _ in range(settings.decoders))
        self.dropout = nn.Dropout(settings.dropout)

    @property
    def device(self) -> torch.device:
        return self.languages.device

    def encode(self, words: Tensor, languages: Sequence[int]) -> Memory:
        """The rows of `words` are in equal parts, one for each of `languages`."""
        tables = self.fixed_tables if self.settings.frozen else self.tables
        parts = [
            embedding(part, tables[n]) for part, n in zip(words.chunk(len(languages)), languages)
        ]
        vectors = torch.cat(parts)
        return Memory(self.encoder(self.dropout(self.scale * vectors))[0], vectors, words == PAD)

    def decode(
        self, words: Tensor, language: int, memory: Memory, state: list[Tensor] | None = None
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        decoder: Any = self.decoders[language % len(self.decoders)]
        vectors = self.dropout(self.scale * embedding(words, self.tables[language]))
        state = state or decoder.first_state(memory)
        return decoder(vectors + self.settings.marked * self.languages[language], state, memory)

    def logits(self, outputs: Tensor, language: int) -> Tensor:
        weights = self.tables if self.settings.tied else self.output_layers
        return linear(2 * self.dropout(outputs), weights[language], self.biases[language])
