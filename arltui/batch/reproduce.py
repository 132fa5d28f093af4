"""`--reproduce`: the thesis's experiments, published beside measured, and a verdict on each of its claims."""

import math
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.text import Text

from arltui.batch import statistics
from arltui.batch.report import interval, table
from arltui.batch.summary import Condition, Summary
from arltui.batch.worked import worked_examples
from arltui.engine.simulation import Simulation
from arltui.glyphs import number
from arltui.layout.files import bundled, load
from arltui.layout.options import with_options
from arltui.layout.schema import Layout

PUBLISHED = tomllib.loads(Path(__file__).with_name("published.toml").read_text(encoding="utf-8"))
RUNS = 100
SIGNIFICANT = 0.01  # not 0.05: nine rank tests are made
NEARLY_ALL = 0.95
FALLEN = 0.1  # of AAF's peak
_GREEDY = "-explore-0.2"
Row = dict[str, Any]


def experiments() -> list[Layout]:
    names = (*PUBLISHED["convergence"], *PUBLISHED["generalization"], "aversive")
    layouts = [replace(load(bundled()[name]), source=name) for name in names]
    greedy = (with_options(each, agents=["lookahead-em"], changes=[("explore", 0.2)]) for each in layouts[:3])
    layouts += [replace(layout, source=layout.source + _GREEDY) for layout in greedy]
    return [with_options(layout, runs=RUNS, tables=("runs",)) for layout in layouts]


def assess(summaries: Sequence[Summary]) -> dict[str, Any]:
    by_name = {summary.layout.name: summary for summary in summaries}
    measured = worked_examples()
    found: dict[str, Any] = {
        "source": PUBLISHED["source"],
        "runs": summaries[0].layout.run.runs,
        "seed": summaries[0].layout.run.seed,
        "exact": [
            {"case": case, "published": values, "measured": measured[case]}
            for case, values in PUBLISHED["exact"].items()
        ],
        "convergence": [row for name in PUBLISHED["convergence"] for row in _convergence(by_name[name])],
        "generalization": [row for name in PUBLISHED["generalization"] for row in _generalization(by_name[name])],
        "aversive": list(_aversive(by_name["aversive"])),
        "greedy": [
            {
                "layout": name,
                "ended_optimal": _ended_optimal(by_name[name + _GREEDY].conditions["lookahead-em", "main", 1]),
            }
            for name in PUBLISHED["convergence"]
        ],
    }
    claims = _claims(found, by_name)
    return found | {"claims": [{"claim": claim, "holds": bool(holds), "evidence": why} for claim, holds, why in claims]}


def _ended_optimal(condition: Condition) -> int:
    return sum(bool(each.optimal) for each in condition.measures)


def _quantiles(sample: Sequence[float]) -> list[float]:
    """The 5%, 50% and 95% points."""
    return [float(point) for point in np.quantile(sample, [0.05, 0.5, 0.95], method="nearest")]


def _convergence(summary: Summary) -> Iterator[Row]:
    for agent, (first, worst) in PUBLISHED["convergence"][summary.layout.name].items():
        condition = summary.conditions[agent, "main", 1]
        aaf = np.mean([curves.aaf for curves in condition.curves], axis=0)
        yield {
            "layout": summary.layout.name,
            "agent": agent,
            "published_first_optimal": first,
            "first_optimal": _quantiles(condition.sample("first_optimal")),
            "published_worst_cost": worst,
            "worst_cost": _quantiles([each.worst_cost or math.inf for each in condition.measures]),
            "ended_optimal": _ended_optimal(condition),
            "aaf_left": float(aaf[-1] / aaf.max()),
        }


def _generalization(summary: Summary) -> Iterator[Row]:
    for agent in summary.layout.agents:
        samples = {group: summary.conditions[agent, group, 2].sample("settled") for group in summary.layout.groups}
        yield {
            "layout": summary.layout.name,
            "agent": agent,
            "published": PUBLISHED["generalization"][summary.layout.name].get(agent),
            **{group: statistics.describe(sample) for group, sample in samples.items()},
            "undisturbed": samples["shared"].count(0),
            "comparison": statistics.compare(samples["replaced"], samples["shared"]),
        }


def _aversive(summary: Summary) -> Iterator[Row]:
    for (agent, _, _), condition in summary.conditions.items():
        at_cost = sum(each.cost == PUBLISHED["aversive"]["cost"] for each in condition.measures)
        yield {"agent": agent, "at_published_cost": at_cost, "start_value": float(condition.policy["value"][0])}


def _value_kept(layout: Layout, group: str) -> Iterator[float]:
    """The share of its EM value that each changed cell has as phase 2 begins, in the first run."""
    simulation = Simulation(layout, "lookahead-em", group=group)
    simulation.train(layout.run.episodes)
    before = simulation.policy()
    simulation.next_phase()
    for old, new in zip(before, simulation.policy(), strict=True):
        if (old.row, old.col) in layout.groups[group][1].cells:
            yield new.value / old.value


def _claims(found: dict[str, Any], summaries: dict[str, Summary]) -> Iterator[tuple[str, bool, str]]:
    runs, convergence = found["runs"], found["convergence"]
    error = max(abs(a - b) for row in found["exact"] for a, b in zip(row["published"], row["measured"], strict=True))
    yield "The worked examples", error < 1e-8, f"largest difference {number(error)}"
    fewest = min(row["ended_optimal"] for row in convergence)
    yield "Every agent ends optimal", fewest >= NEARLY_ALL * runs, f"at worst, {fewest} of {runs} runs"
    left = [row["aaf_left"] for row in convergence if not row["agent"].startswith("trace")]
    yield "AAF falls toward 0 for Lookahead and Q", max(left) < FALLEN, f"ends at {max(left):.1%} of its peak or less"
    left = [row["aaf_left"] for row in convergence if row["agent"].startswith("trace")]
    yield "AAF does not fall for Trace", min(left) >= FALLEN, f"ends at {min(left):.0%} of its peak or more"
    arl, q = (
        summaries["convergence-10x10"].conditions[a, "main", 1].sample("first_optimal") for a in ("lookahead-cm", "q")
    )
    p = statistics.compare(arl, q)["p_rank"]
    evidence = f"medians {number(_quantiles(arl)[1])} and {number(_quantiles(q)[1])}, p = {number(p, 2)}"
    yield (
        "Lookahead CM is optimal before Q on 10 × 10",
        p < SIGNIFICANT and _quantiles(arl)[1] < _quantiles(q)[1],
        evidence,
    )

    for row in found["generalization"]:
        test, which = row["comparison"], row["layout"][-1]
        evidence = f"by {interval(test['difference'], test['ci95'])}, p = {number(test['p_rank'], 2)}"
        if row["agent"] == "lookahead-cm":
            sooner = test["p_rank"] < SIGNIFICANT and test["u"] > runs * runs / 2
            yield f"Experiment {which}: ARL settles sooner in shared", sooner, evidence
        elif row["agent"] == "q":
            yield f"Experiment {which}: Q shows no difference", test["p_rank"] >= SIGNIFICANT, evidence
    for group, share, words in (("shared", 0.5, "half"), ("replaced", 0, "none of")):
        kept = [each for name in PUBLISHED["generalization"] for each in _value_kept(summaries[name].layout, group)]
        evidence = f"{min(kept):.3f} to {max(kept):.3f}, in {len(kept)} cells"
        yield f"A changed cell keeps {words} its value in {group}", np.allclose(kept, share, atol=0.01), evidence

    fewest = min(row["at_published_cost"] for row in found["aversive"])
    value = all(round(row["start_value"], 3) == PUBLISHED["aversive"]["start_value"] for row in found["aversive"])
    yield "Both agents avoid the shock", value and fewest >= NEARLY_ALL * runs, f"at worst, {fewest} of {runs} runs"
    ended = [row["ended_optimal"] for row in found["greedy"]]
    evidence = f"{', '.join(map(str, ended))} of {runs} end optimal"
    yield "Agents converge when greedy 80% of the time", min(ended) >= NEARLY_ALL * runs, evidence


def report(found: dict[str, Any], ascii_only: bool) -> Iterator[RenderableType]:
    def spread(points: list[float]) -> str:
        return interval(points[1], points[::2])

    def listed(values: list[float]) -> str:
        return ", ".join(f"{value:.9g}" for value in values)

    yield Text(f"Published beside measured: {found['runs']} runs, seed {found['seed']}", "bold")
    yield Text(found["source"].replace("ä", "a") if ascii_only else found["source"], "dim")
    rows = [[row["case"], listed(row["published"]), listed(row["measured"])] for row in found["exact"]]
    yield from table("Worked examples", ["", "published", "measured"], rows, 3)
    rows = [
        [
            *(row["layout"].removeprefix("convergence-"), row["agent"]),
            *(row["published_first_optimal"], spread(row["first_optimal"])),
            *(row["published_worst_cost"], spread(row["worst_cost"]), row["ended_optimal"]),
        ]
        for row in found["convergence"]
    ]
    heads = ["grid", "agent", "publ.", "first optimal", "publ.", "worst cost", "optimal"]
    yield from table("Convergence: one published run; the measured median [5%, 95%]", heads, rows, 2)
    rows = [
        [
            *(row["layout"][-1], row["agent"], " / ".join(map(number, row["published"] or ()))),
            " / ".join(f"{number(row[g]['mean'])} ({number(row[g]['sd'])})" for g in ("shared", "replaced")),
            *(f"{row['shared']['never']} / {row['replaced']['never']}", row["undisturbed"]),
        ]
        for row in found["generalization"]
    ]
    heads = ["", "agent", "published", "measured (sd)", "never", "shared at 0"]
    yield from table("Generalization: mean of settled in phase 2, shared / replaced", heads, rows, 2)
    rows = [[row["agent"], row["at_published_cost"], number(row["start_value"])] for row in found["aversive"]]
    title = "Avoiding a shock: published cost {cost}, start value {start_value}".format(**PUBLISHED["aversive"])
    yield from table(title, ["agent", "runs at that cost", "start value, run 1"], rows)
    verdicts = {True: Text("holds", "green"), False: Text("FAILS", "bold red")}
    yield from table(
        "Claims",
        ["", "claim", "evidence"],
        [[verdicts[c["holds"]], c["claim"], c["evidence"]] for c in found["claims"]],
        3,
    )
