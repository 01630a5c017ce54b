"""Splitting text into words, in any script. Unicode's classes say what belongs to a word."""

import html

import regex

from .embeddings import fold

# Unlike that of `re`, this \w includes combining marks and joiners.
_LETTERS = r"[\w\p{Number}\p{Word_Break=ALetter}]+"
_JOINT = r"(?:-|(?!\p{Terminal_Punctuation})\p{Word_Break=MidLetter})"
TOKEN = regex.compile(
    rf"\d+(?:[.,:]\d+)+|{_LETTERS}(?:{_JOINT}{_LETTERS})*|'(?:s|t|re|ve|ll|d|m)\b|[^\s\p{{Format}}]"
)
INVISIBLE = regex.compile(r"\p{Word_Break=Format}")
"""Soft hyphens and marks of direction, which may fall inside a word."""
ENTITY = regex.compile(r"&(amp|apos|quot|lt|gt|#\d{1,5});")
UNSPACED = regex.compile(r"[\p{Line_Break=Ideographic}\p{Line_Break=Complex_Context}]+")
"""Scripts such as Chinese and Thai, in which no space marks the start of a word."""
is_word = regex.compile(r"\p{Letter}[\p{Letter}\p{Mark}\p{Join_Control}]*").fullmatch
ends_sentence = regex.compile(r"\p{Sentence_Terminal}").fullmatch


def tokenise(line: str) -> list[str]:
    """Lower-cased words and marks. Raw text and Moses' tokenised, escaped text come out alike."""
    line = INVISIBLE.sub("", ENTITY.sub(lambda entity: html.unescape(entity[0]), line))
    return TOKEN.findall(fold(line).replace("’", "'"))
