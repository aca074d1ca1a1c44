"""The report of `recheck`."""

from rnnproofs.reports.document import REAL_ARITHMETIC, Block, Document, Items, Text
from rnnproofs.reports.findings import (
    census_blocks,
    census_sentence,
    counted,
    fate_sentence,
    loop_text,
)
from rnnproofs.results.recheck import Recheck

TITLE = "Recheck of a certificate"


def describe(result: Recheck) -> Document:
    """Whether the certificate holds, and then what it proves."""
    if not result.accepted:
        rejected = Text(f"Rejected: {result.reason}.", strong=True)
        return Document(TITLE, [rejected, Text("Trust none of its findings. Run analyze again.")])
    setting, network = result.setting, result.setting.network
    weights = sum(values.size for values in network.weights.values())
    sizes = (network.inputs, "input"), (network.state_size, "state value"), (weights, "weight")
    about = [
        f"Network: {', '.join(counted(*size) for size in sizes)}",
        f"Loop: {loop_text(setting, setting.input)}"
        + " (model's units)" * (setting.loop == "hold"),
    ]
    blocks: list[Block] = [
        Text("Accepted: every reported finding follows from the proof, in Arb.", strong=True),
        Items(about),
    ]
    if result.fate:
        blocks.append(Text(fate_sentence(result.fate, setting)))
    if result.census:
        blocks += [Text(census_sentence(result.census)), *census_blocks(result.census, setting, {})]
    return Document(TITLE, [*blocks, Text(REAL_ARITHMETIC)])
