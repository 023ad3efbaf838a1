"""The tokens of inline PTX."""

from __future__ import annotations

import re
from typing import Final

from barrierc.syntax.lexer import END_KEY
from barrierc.syntax.reader import Reader

_BLANKS: Final = re.compile(r"(?:\s+|//.*|/\*[\s\S]*?\*/)*")
TOKEN: Final = re.compile(
    r"""(?P<NAME>[A-Za-z_$%][\w$]*(?:(?:\.|::)\w+)*)
      | (?P<NUMBER>(?:0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16}|0[xX][\da-fA-F]{1,32}U?
                    |0[bB][01]{1,128}U?|[1-9]\d{0,39}U?|0[0-7]{0,43}U?
                    |\d{1,40}\.\d{0,40}(?:[eE][-+]?\d{1,3})?)(?![\w.]))
      | (?P<DIRECTIVE>\.\w+(?:::\w+)*)
      | (?P<STRING>"[^"\n]*")
      | [-+*,;:!@|<>(){}\[\]] | \Z""",
    re.VERBOSE | re.ASCII,
)


class PtxReader(Reader):
    def advance(self) -> None:
        self.previous_end = self.end
        blanks = _BLANKS.match(self.text, self.end)
        assert blanks is not None
        self.start = blanks.end()
        token = TOKEN.match(self.text, self.start)
        if token is None:
            raise self.error("unexpected character")
        self.end, self.spelling = token.end(), token[0]
        is_keyword = self.spelling in (".reg", ".pragma")
        self.key = (not is_keyword and token.lastgroup) or self.spelling or END_KEY
        if self.key == "{":
            self.descend()
        elif self.key == "}":
            self.ascend()
