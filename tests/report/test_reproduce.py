import json


def test_claims_are_computed_from_the_runs(cli):
    found = json.loads(cli("--headless", "--reproduce", "--runs", 8, "--json").stdout)
    holds = {claim["claim"]: claim["holds"] for claim in found["claims"]}
    assert holds["The worked examples"]
    assert holds["A changed cell keeps half its value in shared"]
    assert holds["Experiment 3: ARL settles sooner in shared"]
    assert not holds["Agents converge when greedy 80% of the time"]


def test_the_report_puts_published_beside_measured_and_admits_too_few_runs(cli):
    report = cli("--headless", "--reproduce", "--runs", 2, "--ascii").stdout
    assert report.isascii()
    lines = [" ".join(line.split()) for line in report.splitlines()]
    for start in ("10x10 q 5352 ", "holds The worked examples", "too few runs Experiment 3: ARL settles sooner"):
        assert any(line.startswith(start) for line in lines), start
