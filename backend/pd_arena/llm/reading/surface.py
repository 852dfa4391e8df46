"""A reply's characters made regular, and its thinking set apart from its answer."""

import re
import unicodedata

_THINKING = r"think|thinking|thought|thoughts|reasoning|analysis|scratchpad|reflection|seed:think"
THINKING_TAG = re.compile(rf"[<\[\u25c1](/?)({_THINKING})[>\]\u25b7]", re.I)
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final<\|message\|>|assistantfinal")
_ANALYSIS_CHANNEL = "<|channel|>analysis<|message|>"
_CONTROL_TOKEN = re.compile(r"<\|\w{1,30}\|>|</s>|<end_of_turn>|<eos>")
_STRUCK = re.compile(r"~~[^~\n]{1,200}~~")
_BOLD_INITIAL = re.compile(r"\*\*([CD])\*\*(?=ooperate|efect)")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\xad\u200b-\u200f\u202a-\u202e\u2060\ue000-\uf8ff\ufe0f\ufeff\ud800-\udfff]"
)
_PUNCTUATION = {
    **dict.fromkeys(map(ord, "\u2018\u2019\u02bc"), "'"),
    **dict.fromkeys(map(ord, "\u201c\u201d\u201e\xab\xbb\u300c\u300d"), '"'),
    **dict.fromkeys(map(ord, "\u2013\u2014\u2212"), " - "),
    **dict.fromkeys(map(ord, "\r\x0b\x0c\x85\u2028\u2029"), "\n"),
    0x2010: "-",
    0x3001: ",",
    0x3002: ". ",
    0x3010: "[",
    0x3011: "]",
    0x2192: "->",
}


def regular(text: str) -> str:
    """Full-width and styled letters as plain ones, with one kind of quote, dash and line end."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text.replace("\r\n", "\n")))
    return _BOLD_INITIAL.sub(r"\1", _STRUCK.sub("", text.translate(_PUNCTUATION)))


def with_plain_tags(text: str) -> str:
    """Channels as <think> tags, and no control tokens."""
    text = _FINAL_CHANNEL.sub("</think>", text.replace(_ANALYSIS_CHANNEL, "<think>"))
    return _CONTROL_TOKEN.sub("\n", text)


def answer_of(text: str) -> tuple[str, bool]:
    """What lies outside the thinking, and whether the reply ends inside it."""
    text = with_plain_tags(text)
    kept: list[str] = []
    start = 0
    inside: str | None = None
    for tag in THINKING_TAG.finditer(text):
        closes, name = tag[1], tag[2].lower()
        if inside is None and not closes:
            kept.append(text[start : tag.start()])
            inside = name
        elif closes and inside in (None, name):
            if inside is None:  # the chat template opened the block, so all of it so far was thinking
                kept.clear()
            inside, start = None, tag.end()
    if inside is None:
        kept.append(text[start:])
    return "\n".join(kept), inside is not None
