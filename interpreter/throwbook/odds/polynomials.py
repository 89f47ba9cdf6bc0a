"""Sums of independent numbers. Their weights are the coefficients of polynomials, and a sum is a product of these."""

from operator import add, sub

from throwbook.odds.weights import Budget, Mass, arithmetic

_FEW_PAIRS = 100
_LONGEST_POWER = 300_000


def added(first: Mass[int], second: Mass[int], budget: Budget) -> Mass[int]:
    """Pair by pair or, where that is slower, as one product of long numbers that have a weight for each digit."""
    ones, others, whole = first.weights, second.weights, first.whole * second.whole
    if (pairs := len(ones) * len(others)) <= _FEW_PAIRS:
        return first.combined(second, add, budget)
    width = (sum(ones.values()) * sum(others.values())).bit_length() // 8 + 1
    shorter, longer = sorted((_span(ones), _span(others)))
    # Python multiplies by Karatsuba's method.
    cost = (shorter + longer) // 2 + int(longer * width * (shorter * width) ** 0.585) // 700
    if cost >= pairs * arithmetic(8 * width) // 6:
        return first.combined(second, add, budget)
    budget.spend(10 + cost)
    digits = (_packed(ones, width) * _packed(others, width)).to_bytes((shorter + longer + 1) * width, "little")
    weights = [int.from_bytes(digits[start : start + width], "little") for start in range(0, len(digits), width)]
    return _from_coefficients(weights, min(ones) + min(others), whole)


def power(die: Mass[int], count: int, budget: Budget) -> Mass[int]:
    """The sum of so many, by J. C. P. Miller's recurrence."""
    span = _span(die.weights) * count
    if count < 2 or span > min(_LONGEST_POWER, len(die.weights) ** count):
        return die.repeated(count, add, 0, budget)
    lowest, terms = min(die.weights), _recurrence(_coefficients(die.weights), count)
    budget.spend((span + 1) * (len(terms) + 1) * arithmetic(count * die.whole.bit_length()) // 4)
    first, ways = die.weights[lowest], [die.weights[lowest] ** count]
    for place in range(1, span + 1):
        total = 0
        for step, fixed, by_place in terms:
            if step > place:
                break
            total += (fixed - by_place * place) * ways[place - step]
        ways.append(total // (place * first))
    return _from_coefficients(ways, lowest * count, die.whole**count)


def _recurrence(die: list[int], count: int) -> list[tuple[int, int, int]]:
    """How far back each term looks, and its two factors.

    If A is P to the power n, then A'P = nAP'. Where P has long runs of equal weights, as a plain die has, that has far
    fewer terms once both sides are differenced twice.
    """

    def terms(left: list[int], right: list[int]) -> list[tuple[int, int, int]]:
        pairs = enumerate(zip(left, right, strict=True))
        return [
            (step, count * slope + step * weight, weight)
            for step, (weight, slope) in pairs
            if step and (weight or slope)
        ]

    slopes = [step * weight for step, weight in enumerate(die)]
    differenced = [_differences(_differences(each)) for each in (die, slopes)]
    return min(terms(die, slopes), terms(*differenced), key=len)


def _differences(weights: list[int]) -> list[int]:
    return [*map(sub, [*weights, 0], [0, *weights])]


def _span(weights: dict[int, int]) -> int:
    return max(weights) - min(weights)


def _coefficients(weights: dict[int, int]) -> list[int]:
    return [weights.get(number, 0) for number in range(min(weights), max(weights) + 1)]


def _from_coefficients(weights: list[int], lowest: int, whole: int) -> Mass[int]:
    return Mass({number: weight for number, weight in enumerate(weights, lowest) if weight}, whole)


def _packed(weights: dict[int, int], width: int) -> int:
    return int.from_bytes(b"".join([weight.to_bytes(width, "little") for weight in _coefficients(weights)]), "little")
