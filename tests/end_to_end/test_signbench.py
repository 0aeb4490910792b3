"""signbench's commands. The figures vary with the machine, so only their relations are checked."""

import json
from xml.etree import ElementTree

import pytest

from harness import BUILD, run

QUICK = ("--seconds", "0.005")
SVG = "{http://www.w3.org/2000/svg}"


def test_list_names_every_scheme_and_a_plugin_adds_one():
    built_in = run("signbench", "list").stdout.splitlines()
    names = {word for spec in built_in for word in spec.replace("(", ",").replace(")", "").split(",")}
    assert names >= {"ed25519", "ecdsa-p256", "rsa-3072", "dsa-3072", "cardano", "cardano-compact"}
    assert names >= {"trivial", "krawczyk", "bmtree", "sum", "isum", "product", "mmm"}
    assert names >= {"bm", "ar", "ir", "ir-opt", "fast-bm", "fast-ar", "fmtseq", "gq", "mmm-gq"}
    extended = run("signbench", "list", "--plugin", BUILD / "libsign/ed448.so").stdout.splitlines()
    assert extended == [*built_in, "mmm(ed448)"]


def test_run_reports_sizes_and_times():
    specs = ["ed25519", "isum(ed25519,2)"]
    plain, tree = json.loads(run("signbench", "run", *specs, "--json", "--seconds", "0.02").stdout)
    assert (plain["bytes"]["public_key"], plain["bytes"]["signature"]) == (32, 64)
    assert (tree["periods_walked"], tree["bytes"]["signature"]) == (4, 2 * 32 + 32 + 64)
    assert all(seconds > 0 for seconds in tree["seconds"].values())
    table = run("signbench", "run", *specs, *QUICK).stdout.splitlines()
    assert [line.split()[0] for line in table[:3]] == ["scheme", *specs]


def test_fmtseq_is_set_beside_rsa_and_its_paper():
    tables = run("signbench", "fmtseq", "--height", "6", *QUICK).stdout.split("\n\n")
    times, targets, ratios, engines = (table.splitlines()[1:] for table in tables)
    schemes = ["fmtseq(6)", "fmtseq(6,4,3,1)", "fmtseq-tcr(6)", "fmtseq-short(6)", "RSA-3072", "RSA-2048"]
    assert [line.split()[0] for line in times] == schemes
    assert str(6 * 32 + 4 + 265 * 32) in times[0].split()
    assert str(6 * 16 + 4 + 137 * 16) in times[3].split()
    assert [line.split()[-1] in ("met", "MISSED") for line in targets] == [True] * 3
    assert ratios[0].split()[-2] == "35.4"
    assert all(float(line.split()[-1]) > 0 for line in ratios)
    assert engines[-1].startswith("portable")


def test_signbench_compares_saots_with_sas():
    rows = [line.split("  ") for line in run("signbench", "assisted", "--seconds", "0").stdout.splitlines()]
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    sizes = {(row[0], row[1]): (int(row[6]), int(row[8])) for row in cells[1:15]}
    assert sizes["the paper", "SAOTS"] == (1874, 2)
    assert sizes["256 bits, ed25519", "SAOTS"] == (117 + len("client") + 1024 + 261 * 32, 2)
    assert sizes["256 bits, ed25519", "SAS"][1] == 3
    assert sizes["256 bits, dsa-3072", "SAOTS"] == sizes["256 bits, ed25519", "SAOTS"]


def test_advise_names_the_cheapest_scheme_that_lasts():
    workload = ["--messages-per-day", "8640", "--key-interval", "1h", "--lifetime", "40d"]
    options = [*workload, "--verifications", "3", "--batch-delay", "0", "--base", "ed25519", *QUICK]
    advice = json.loads(run("signbench", "advise", *options, "--json").stdout)
    assert (advice["periods"], advice["r1"], advice["r2"]) == (960, 3, 361)
    assert advice["cheapest"] == min(advice["candidates"], key=lambda each: each["m3"])["scheme"]
    assert "isum(ed25519,10)" in [each["scheme"] for each in advice["candidates"]]
    assert "Cheapest: " in run("signbench", "advise", *options).stdout


@pytest.mark.parametrize(
    ("lifetime", "periods", "tree"),
    [
        (["--lifetime", "unknown"], (24, 876600, 876600), "isum(ed25519,20)"),
        (["--lifetime", "unknown", "--max-lifetime", "40d"], (24, 960, 960), "isum(ed25519,10)"),
        (["--lifetime", "2d", "--max-lifetime", "40d"], (48, 48, 960), "isum(ed25519,10)"),
    ],
)
def test_advise_leaves_room_for_a_lifetime_that_is_not_known(lifetime, periods, tree):
    options = [*lifetime, "--key-interval", "1h", "--base", "ed25519", *QUICK]
    advice = json.loads(run("signbench", "advise", *options, "--json").stdout)
    assert (advice["min_periods"], advice["periods"], advice["max_periods"]) == periods
    assert tree in [each["scheme"] for each in advice["candidates"]]


def test_the_map_is_covered_by_the_regions_in_its_legend():
    svg = ElementTree.fromstring(run("signbench", "map", "--base", "ed25519", *QUICK).stdout)
    figure = svg.find(f"{SVG}g")
    regions, legend = list(figure.find(f"{SVG}g")), figure.findall(f"{SVG}rect")
    right = max(int(each.get("x")) + int(each.get("width")) for each in regions)
    bottom = max(int(each.get("y")) + int(each.get("height")) for each in regions)
    assert sum(int(each.get("width")) * int(each.get("height")) for each in regions) == right * bottom
    assert {each.get("fill") for each in regions} == {each.get("fill") for each in legend}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a command"),
        (["run", "mmm(nothing)"], "unknown scheme 'nothing'"),
        (["run", "--periods", "0"], "--periods"),
        (["advise", "--lifetime", "10"], "--lifetime"),
        (["advise", "--lifetime", "2y", "--max-lifetime", "1y"], "at least --lifetime"),
        (["papers", "--paper", "naor"], "--paper"),
        (["advise", "--key-interval", "0"], "--key-interval"),
        (["advise", "--verifications", "nan"], "--verifications"),
        (["advise", "--key-interval", "1ms"], "2^32"),
        (["advise", "--base", "mmm(ed25519)"], "not a base"),
        (["map", "--base", "ed25519", *QUICK, "--out", "."], "cannot write ."),
    ],
)
def test_bad_usage_gets_one_line(arguments, cause):
    refusal = run("signbench", *arguments, exits=2)
    assert cause in refusal.stderr
    assert (refusal.stdout, refusal.stderr.count("\n")) == ("", 1)
