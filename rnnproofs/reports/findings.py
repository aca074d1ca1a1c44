"""A setting and the findings about it, in words. `analyze` and `recheck` share them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from rnnproofs.certificates.findings import Box, Census, Destiny
from rnnproofs.certificates.setting import Setting
from rnnproofs.reports.document import Block, Items, Section, Table, Text

SHOWN_VALUES = 4
SHOWN_POINTS = 32


def digits_for(value: float, resolution: float) -> int:
    """Six significant digits, or more where a large value must be read to this resolution."""
    ratio = abs(value) / resolution
    return min(15, max(6, 2 + math.ceil(math.log10(ratio)))) if 1 < ratio < math.inf else 6


def enclosure(lower: float, upper: float, resolution: float = 1e-3) -> str:
    """The digits on which both ends agree, or both ends if there are none."""
    if lower <= 0 <= upper and upper - lower < 1e-6 * resolution:
        return "0"
    for digits in range(digits_for(upper, resolution), 1, -1):
        if (text := f"{lower:.{digits}g}") == f"{upper:.{digits}g}":
            return text
    if max(-lower, upper) < 1e-3 * resolution:
        return "about 0"
    return f"[{', '.join(_rounded(lower, upper))}]"


def joined(values: Iterable[str], limit: int = SHOWN_VALUES) -> str:
    """One value as it is, and the first few of several in brackets."""
    texts = list(values)
    shown = ", ".join(texts[:limit]) + ", ..." * (len(texts) > limit)
    return shown if len(texts) == 1 else f"({shown})"


def output_text(box: Box, setting: Setting) -> str:
    """An enclosed output, in the data's units."""
    return joined(enclosure(*ends, step) for ends, step in zip(box, setting.tolerance))


def region_text(box: Box, inward: bool = False) -> str:
    """A box by the range of each coordinate, rounded outward or inward."""
    return joined(" to ".join(_rounded(*ends, inward)) for ends in box)


def _rounded(lower: float, upper: float, inward: bool = False) -> list[str]:
    modes = (ROUND_CEILING, ROUND_FLOOR) if inward else (ROUND_FLOOR, ROUND_CEILING)
    ends = (Context(6, mode).create_decimal(end) for end, mode in zip((lower, upper), modes))
    return [f"{float(end):.6g}" for end in ends]


def counted(count: int, noun: str) -> str:
    """A number with its noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def loop_text(setting: Setting, held: Iterable[float] | None) -> str:
    """What the loop does."""
    if held is not None:
        return f"hold: the input stays at {joined((f'{value:.12g}' for value in held), 16)}"
    if setting.window:
        last = counted(setting.window, "value")
        return f"window: each step reruns the last {last} from a reset state"
    return "carry: each output is the next input, and the state is carried"


def fate_sentence(fate: Destiny, setting: Setting) -> str:
    """A fate in one sentence."""
    subject = "output" if setting.loop == "hold" else "forecast"
    if fate.kind == "undecided":
        return f"Where the {subject} ends up is undecided."
    phases = [output_text(phase, setting) for phase in fate.limit]
    tolerances = [f"{value:.6g}" for value in setting.tolerance]
    within = tolerances[0] if len(set(tolerances)) == 1 else joined(tolerances)
    stays = " (proved); from which step is undecided"
    if fate.settles_after is not None:
        stays = f" and stays within {within} of it from step {fate.settles_after:,} on (proved)"
    if fate.kind == "fixed-point":
        return f"The {subject} settles at {phases[0]}{stays}."
    values = ", ".join(phases[:6]) + ", ..." * (len(phases) > 6)
    return f"The {subject} ends in a cycle of period {fate.period} ({values}){stays}."


def census_sentence(census: Census) -> str:
    """How many fixed points there are, of which kinds, and whether those are all."""
    kinds = Counter(point.stability for point in census.fixed_points)
    names = {"undecided": "of undecided stability"}
    split = ", ".join(
        f"{count:,} " * (len(kinds) > 1) + names.get(kind, kind)
        for kind, count in sorted(kinds.items())
    )
    points = counted(kinds.total(), "fixed point") + f" ({split})" * bool(kinds)
    if census.contraction:
        return f"The loop has exactly {points}, and every start reaches it (proved)."
    if census.complete:
        return f"The loop has exactly {points}: the list is proved complete."
    proved = f"The loop has at least {points}, proved. " * bool(kinds)
    others = "other" if kinds else "fixed point"
    if census.complete_within and not census.undecided_regions:
        box = region_text(census.complete_within, inward=True)
        return (
            f"{proved}There is no {others} with its state in {box}, in the model's units (proved). "
            "The state is unbounded, and beyond that box the list is undecided."
        )
    return f"{proved}Whether there is any {others} is undecided."


def census_blocks(
    census: Census, setting: Setting, extra: Mapping[str, Sequence[str]]
) -> list[Block]:
    """The table of points, attracting ones first if it is long, and the regions left open."""
    header = ["output", "stability", "unstable directions", *extra, "state (model's units)"]
    rows = [
        [
            output_text(point.output, setting),
            point.stability,
            "?" if point.unstable_directions is None else str(point.unstable_directions),
            *(column[k] for column in extra.values()),
            joined((enclosure(*ends) for ends in point.state), 3),
        ]
        for k, point in enumerate(census.fixed_points)
    ]
    if len(rows) > 8:
        rows.sort(key=lambda row: row[2].zfill(9))
    blocks: list[Block] = [Table(header, rows[:SHOWN_POINTS])] if rows else []
    if rest := rows[SHOWN_POINTS:]:
        blocks.append(Text(f"And {len(rest):,} more: see --json, --verbose or the report."))
        blocks.append(Section("The other fixed points", [Table(header, rest)], folded=True))
    if regions := [region_text(box) for box in census.undecided_regions]:
        where = "Undecided regions of the state, in which any other fixed point lies"
        if census.complete_within:
            where += f" if it is within {region_text(census.complete_within, inward=True)}"
        blocks.append(Section(where, [Items(regions)]))
    return blocks
