"""The report of `analyze`: what was understood, the answer, and the fixed points behind it."""

from rnnproofs import __version__
from rnnproofs.reports import fate
from rnnproofs.reports.document import REAL_ARITHMETIC, Block, Document, Items, Section, Text
from rnnproofs.reports.dynamics import figures
from rnnproofs.reports.findings import (
    census_blocks,
    census_sentence,
    counted,
    digits_for,
    joined,
    loop_text,
)
from rnnproofs.results.analyze import Analysis

SHOWN_STEPS = 5


def describe(analysis: Analysis) -> Document:
    """The analysis in words, tables and figures."""
    blocks: list[Block] = [Items([*_understood(analysis), *analysis.notes])]
    if analysis.interrupted:
        blocks.append(Text("Interrupted: this is what was proved so far.", strong=True))
    if analysis.fate:
        blocks.append(Text(fate.sentence(analysis), strong=True))
        blocks += [Items(lines)] if (lines := fate.explanation(analysis)) else []
    if census := analysis.census:
        blocks.append(Text(census_sentence(census), strong=True))
        blocks += census_blocks(census, analysis.setting, _estimated_columns(analysis))
        blocks += map(Text, _sampling(analysis))
    blocks += figures(analysis)
    if remedies := fate.remedies(analysis) + _towards_completeness(analysis):
        blocks.append(Section("What to try", [Items(remedies)]))
    skipped = "" if analysis.fate else "The fate was not examined. "
    skipped += "" if analysis.census else "The fixed points were not examined. "
    run = f"rnnproofs {__version__}, seed {analysis.seed}, budget {analysis.budget:g} s."
    blocks.append(Text(f"{skipped}{REAL_ARITHMETIC} {run}"))
    return Document("Fixed points and fate", blocks)


def _understood(analysis: Analysis) -> list[str]:
    setting, scaling = analysis.setting, analysis.model.scaling
    scaled = "none"
    if scaling:
        pairs = zip(scaling.offset, scaling.factor)
        scaled = "; ".join(
            f"data = {offset:.10g} + {factor:.10g} * model" for offset, factor in pairs
        )
    if analysis.history is not None:
        start = "the end of the series"
    elif setting.window:
        start = "a window of zeros, in the model's units"
    else:
        start = (
            "the initial state" if analysis.model.state is None else "the end of the fitted data"
        )
    values = (
        joined(
            f"{value:.{digits_for(value, step)}g}" for value, step in zip(row, setting.tolerance)
        )
        for row in analysis.forecast[:SHOWN_STEPS]
    )
    return [
        f"Network: {analysis.model.description}",
        f"Loop: {loop_text(setting, analysis.held_input)}",
        f"Scaling: {scaled}",
        f"First values, from {start}: {', '.join(values)}",
    ]


def _estimated_columns(analysis: Analysis) -> dict[str, list[str]]:
    estimates, columns = analysis.estimates, {}
    if estimates.basins and any(estimates.basins.fixed_points):
        shares = estimates.basins.fixed_points
        columns["starts (sampled)"] = ["" if share is None else f"{share:.0%}" for share in shares]
    if any(estimates.settling_times):
        times = estimates.settling_times
        columns["settling (estimate)"] = [counted(time, "step") if time else "" for time in times]
    return columns


def _sampling(analysis: Analysis) -> list[str]:
    basins, lines = analysis.estimates.basins, []
    if basins:
        ends = {"a fixed point": sum(filter(None, basins.fixed_points)), "the cycle": basins.cycle}
        reached = " and ".join(f"{share:.0%} reached {end}" for end, share in ends.items() if share)
        lines.append(
            f"Of {counted(basins.samples, 'random start')}, {reached} within {basins.steps:,} "
            "steps (sampled, not proved)."
        )
        lines += ["The rest were slower, or end elsewhere."] * (basins.elsewhere > 0)
    if any(analysis.estimates.settling_times):
        lines.append("Settling is the time in which a small disturbance shrinks a thousandfold.")
    return [" ".join(lines)] if lines else []


def _towards_completeness(analysis: Analysis) -> list[str]:
    if "fixed-points" in analysis.timed_out:
        return [f"A longer --budget than {analysis.budget:g} seconds may complete the list."]
    if analysis.census and analysis.census.undecided_regions and not analysis.interrupted:
        return [
            "The search stopped within its budget. A narrow undecided region may hold a double "
            "root, and a wide one a continuum: try a slightly different weight or input."
        ]
    return []
