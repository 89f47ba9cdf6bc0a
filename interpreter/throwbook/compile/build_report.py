"""The problems of one build, and what met them, since that is what a later build must go through again."""

from throwbook.base.problems import Problem, Report


class BuildReport(Report):
    def __init__(self) -> None:
        super().__init__()
        self._news: dict[Problem, None] = {}
        self._added = 0

    def add(self, *problems: Problem) -> None:
        super().add(*problems)
        self._news |= dict.fromkeys(problems)
        self._added += len(problems)

    def news(self) -> list[Problem]:
        """The problems since this was last asked."""
        found, self._news = [*self._news], {}
        return found

    def met(self) -> int:
        """How many times there has been a problem, even one that was known or went untold."""
        return self._added + len(self.hushed)
