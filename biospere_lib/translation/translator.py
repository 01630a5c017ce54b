"""A trained translator: lines in, as many lines out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.dictionary import check_order
from ..core.embeddings import Embeddings
from ..core.errors import InputError
from ..core.tokens import ends_sentence, is_word, tokenise
from .decoding import decode_all
from .lexicon import UNKNOWN, Lexicon
from .network import Network

LONGEST_PIECE = 50
WIDEST_BEAM = 100


@dataclass(frozen=True)
class Translator:
    lexicon: Lexicon
    network: Network
    report: dict[str, Any] = field(default_factory=dict)

    def translate(self, lines: Iterable[str], reverse: bool = False, beam: int = 4) -> list[str]:
        """Lower-cased, tokenised translations. A `beam` of 1 is greedy.

        A long line is translated in pieces, and one with no known word is copied.
        """
        if not 1 <= beam <= WIDEST_BEAM:
            raise InputError(f"The beam must be between 1 and {WIDEST_BEAM}, not {beam}.")
        own, other = self.lexicon.sides[reverse], self.lexicon.sides[not reverse]
        split = [_pieces(tokenise(line)) for line in _each(lines)]
        known = [
            p for pieces in split for p in pieces if any(t in own.rows and is_word(t) for t in p)
        ]
        found = decode_all(self.network, list(map(own.encode, known)), int(not reverse), beam)
        outputs = {}
        for piece, (words, attended) in zip(known, found, strict=True):
            # Where it knows no word to say, it says that of the token that it was looking at.
            literal = [*self.lexicon.word_by_word(piece, reverse), ""]
            said = (
                literal[at] if w == UNKNOWN and self.network.settings.copying else other.words[w]
                for w, at in zip(words, attended)
            )
            outputs[piece] = tuple(filter(None, said))
        return [" ".join(t for p in pieces for t in outputs.get(p, p)) for pieces in split]

    def word_by_word(self, lines: Iterable[str], reverse: bool = False) -> list[str]:
        """The baseline, with the same vocabulary."""
        tokens = map(tokenise, _each(lines))
        return [" ".join(self.lexicon.word_by_word(line, reverse)) for line in tokens]

    def check_order(self, queries: Iterable[str], references: Iterable[str], reverse: bool) -> None:
        own, other = (Embeddings(side.words, side.vectors) for side in self.lexicon.sides)
        texts = [tokenise(" ".join(lines)) for lines in (queries, references)]
        check_order(texts[::-1] if reverse else texts, own, other)


def _each(lines: Iterable[str]) -> Iterable[str]:
    return [lines] if isinstance(lines, str) else lines


def _pieces(tokens: list[str]) -> list[tuple[str, ...]]:
    """Cut after each sentence, and wherever a piece grows too long."""
    pieces: list[list[str]] = []
    for token in tokens:
        ended = pieces and len(pieces[-1]) > 3 and ends_sentence(pieces[-1][-1]) and is_word(token)
        if not pieces or ended or len(pieces[-1]) == LONGEST_PIECE:
            pieces.append([])
        pieces[-1].append(token)
    return list(map(tuple, pieces))


def bleu(translations: Sequence[str], references: Sequence[str]) -> float:
    """sacrebleu's corpus BLEU, on lower-cased text as `tokenise` splits it."""
    from sacrebleu import BLEU

    if len(translations) != len(references):
        counts = f"{len(translations):,} and {len(references):,} lines"
        raise InputError(f"The texts are not parallel: {counts}.")
    ours, theirs = (
        [" ".join(tokenise(line)) for line in lines] for lines in (translations, references)
    )
    return BLEU(tokenize="none", force=True).corpus_score(ours, [theirs]).score
