"""Plots tick time against mobs. It needs Debian's python3-matplotlib.

mobmind-bench curve --json | /usr/bin/python3 tests/bench/plot.py > tick-time.svg
"""

import json
import sys

from matplotlib import rcParams
from matplotlib.figure import Figure

rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "mobmind"})
figures = json.load(sys.stdin)
figure = Figure(figsize=(7, 4), layout="constrained")
axes = figure.add_subplot(xlabel="Mobs", ylabel="Milliseconds a tick, on one thread")
for prefix, label in (("ours_ms_at_", "Mobmind"), ("peer_ms_at_", figures["peer_name"])):
    points = {int(key[len(prefix) :]): ms for key, ms in figures.items() if key.startswith(prefix)}
    axes.loglog(list(points), list(points.values()), marker="o", label=label)
axes.axhline(50, color="grey", linestyle="--", label="A whole tick at 20 Hz")
axes.xaxis.set_major_formatter("{x:,.0f}")
axes.yaxis.set_major_formatter("{x:g}")
axes.grid(which="both", alpha=0.2)
axes.legend(loc="lower right")
figure.savefig(sys.stdout, format="svg", metadata={"Date": None, "Creator": None})
