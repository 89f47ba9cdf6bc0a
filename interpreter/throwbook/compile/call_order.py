"""The order in which rules are compiled, since each needs the type of those that it calls."""

from collections.abc import Callable, Iterable, Sequence


def callees_first(roots: Iterable[str], callees_of: Callable[[str], Sequence[str]]) -> tuple[list[str], set[str]]:
    """All that the roots lead to, and those among them that lead into a loop of calls."""
    finished: dict[str, None] = {}
    started, circular = set[str](), set[str]()
    for root in roots:
        if root in started:
            continue
        started.add(root)
        if not (first := callees_of(root)):
            finished[root] = None
            continue
        stack = [(root, iter(first))]
        while stack:
            caller, callees = stack[-1]
            for callee in callees:
                if callee not in started:
                    started.add(callee)
                    stack.append((callee, iter(callees_of(callee))))
                    break
                if callee in circular or callee not in finished:
                    circular.add(caller)
            else:
                finished[stack.pop()[0]] = None
                if stack and caller in circular:
                    circular.add(stack[-1][0])
    return [*finished], circular
