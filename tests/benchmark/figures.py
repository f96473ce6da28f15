"""Collects each figure round by round, and prints the medians."""

import statistics
from collections import defaultdict


def percentile(values, percent):
    return sorted(values)[min(len(values) - 1, len(values) * percent // 100)]


class Figures:
    def __init__(self):
        self._rounds = defaultdict(list)

    def add(self, name, unit, measured, baseline=None, target=""):
        """One round's value, with the baseline that was measured beside it."""
        self._rounds[name, unit, target].append((measured, baseline))

    def add_round_trips(self, name, measured, baseline, target=""):
        for percent, aim in ((50, target), (99, "")):
            ours, theirs = (1000 * percentile(trips, percent) for trips in (measured, baseline))
            self.add(f"{name}, p{percent}", "ms", ours, theirs, aim)

    def __str__(self):
        lines = ["| Figure | Measured | Baseline | Ratio | Target |", "|---|---|---|---|---|"]
        for (name, unit, target), rounds in self._rounds.items():
            measured, baselines = zip(*rounds, strict=True)
            cells = [name, _shown(measured, unit), "", "", target]
            if baselines[0] is not None:
                ratio = statistics.median(ours / theirs for ours, theirs in rounds)
                cells[2] = _shown(baselines, unit)
                cells[3] = f"{ratio:.2g}×" if ratio < 1 else f"{ratio:.2f}×"
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)


def _shown(values, unit):
    median = statistics.median(values)
    return f"{median:,.0f} {unit}" if median >= 100 else f"{median:.3g} {unit}"
