"""A moving window on a document's text, which is too large to be one string."""

import re

from .document import MAX_LINE_LENGTH, Document


class TextWindow:
    """A window for a reader whose records may span lines. From `at` on, `text` holds any whole record."""

    def __init__(self, document: Document) -> None:
        self._pieces = document.pieces()
        self.text, self.at, self.line = "", 0, 1
        self.reaches_the_end = False
        self.move_to(0)

    def move_to(self, at: int) -> None:
        """Move forward to an index in `text`. That may replace `text`, so older indices no longer hold."""
        self.line, self.at = self.line_of(at), at
        while not self.reaches_the_end and len(self.text) - self.at <= 2 * MAX_LINE_LENGTH:
            if piece := next(self._pieces, None):
                self.text, self.at = self.text[self.at :] + piece[1], 0
            else:
                self.reaches_the_end = True

    def line_of(self, at: int) -> int:
        return self.line + self.text.count("\n", self.at, at)

    def skip_to(self, pattern: re.Pattern[str]) -> str:
        """Move to the next match, or to the end. Return the text passed over, or its start if it is long."""
        passed = ""
        while not (found := pattern.search(self.text, self.at)) and not self.reaches_the_end:
            passed = passed or self.text[self.at :]
            self.move_to(len(self.text) - MAX_LINE_LENGTH)
        stop = found.start() if found else len(self.text)
        passed = passed or self.text[self.at : stop]
        self.move_to(stop)
        return passed

    @property
    def is_at_the_end(self) -> bool:
        return self.at == len(self.text)
