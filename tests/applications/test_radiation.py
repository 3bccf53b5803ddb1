"""`treadle radiation` against closed forms, and the measured fire."""

import csv
import json

import numpy as np
import pytest
from scipy.special import expn

SIGMA = 5.670374419e-11  # kW / (m^2 K^4)
HOT = 1273.15
BLACK = SIGMA * HOT**4
CUBE = {"low": [0, 0, 0], "high": [1, 1, 1], "cells": [5, 6, 7]}
UP = {"position": [0.5, 0.5, 0], "normal": [0, 0, 1]}


def scenario(treadle, **fields):
    (treadle.folder / "s.json").write_text(json.dumps({"domain": CUBE} | fields))
    return "s.json"


def run(treadle, *options, device="cpu", bundles=200_000, **fields):
    words = ("--device", device, "--threads", 1, "--bundles", bundles, "--rays", 8192)
    return treadle.json("radiation", scenario(treadle, **fields), *words, *options)


def slab(thickness, low=None, high=None):
    return {
        "gas": {"absorption": thickness, "temperature": HOT},
        "walls": {"all": "mirror", "z_low": low or {}, "z_high": high or {}},
        "gauges": [UP],
    }


def assert_agrees(estimate, exact, most_error=0.02):
    assert abs(estimate["value"] - exact) <= 4 * estimate["error"] + 1e-4 * abs(exact)
    assert estimate["error"] <= most_error * abs(exact)


def assert_conserves(report):
    parts = [report["gas"], *report["walls"].values()]
    assert report["lost_bundles"] == 0
    assert sum(each["absorbed"]["value"] for each in parts) == pytest.approx(report["power"], 1e-12)
    assert sum(each["emitted"] for each in parts) == pytest.approx(report["power"], 1e-9)


def test_the_five_slabs(treadle, device):
    published = {0.01: 2.8970, 0.1: 24.9403, 0.5: 82.9457, 1: 116.2891, 10: 148.9698}
    for thickness, flux in published.items():
        assert BLACK * (1 - 2 * expn(3, thickness)) == pytest.approx(flux, 1e-4)
        report = run(treadle, device=device, bundles=150_000, **slab(thickness))
        assert_agrees(report["walls"]["z_low"]["incident"], flux)
        assert_agrees(report["walls"]["z_high"]["net"], flux)
        assert_agrees(report["gauges"][0]["incident"], flux, 0.05)
        assert_conserves(report)


def test_grey_plates(treadle):
    report = run(treadle, **slab(0, {"temperature": HOT, "emissivity": 0.3}, {"emissivity": 0.6}))
    net = BLACK / (1 / 0.3 + 1 / 0.6 - 1)
    assert_agrees(report["walls"]["z_high"]["net"], net)
    assert_agrees(report["walls"]["z_low"]["net"], -net)
    assert_agrees(report["gauges"][0]["incident"], 0.4 * net / 0.6)
    assert_conserves(report)


def test_the_view_factors_of_a_cube(treadle):
    walls = run(treadle, walls={"x_high": {"temperature": HOT}})["walls"]
    assert_agrees(walls["x_low"]["incident"], 0.199825 * BLACK)
    assert_agrees(walls["z_high"]["incident"], 0.200044 * BLACK)
    assert walls["x_high"]["incident"]["value"] == 0


def test_one_temperature_is_an_equilibrium(treadle):
    absorption = np.random.default_rng(1).uniform(0, 3, (7, 6, 5))
    np.save(treadle.folder / "kappa.npy", absorption)
    report = run(
        treadle,
        *("--walls", "walls.csv", "--source", "source.npy"),
        bundles=1_000_000,
        domain=CUBE | {"low": [-1, 0, 0.5]},
        gas={"absorption": "kappa.npy", "temperature": HOT},
        walls={"all": {"temperature": HOT, "emissivity": 0.4}, "y_low": "mirror"},
        gauges=[{"position": [0.3, 0.2, 0.7], "normal": [1, -2, -1]}],
    )
    assert_agrees(report["gauges"][0]["incident"], BLACK)
    faces = list(csv.DictReader((treadle.folder / "walls.csv").open()))
    assert len(faces) == 2 * 42 + 35 + 2 * 30
    assert [float(faces[0][axis]) for axis in "xyz"] == pytest.approx([-1, 1 / 12, 0.5 + 1 / 28])
    scores = [(float(face["incident"]) - BLACK) / float(face["incident_error"]) for face in faces]
    assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.2
    emitted = 4 * absorption * BLACK
    bundle = report["power"] / 1e6 * absorption.size  # in kW/m^3
    assert np.all(np.abs(np.load(treadle.folder / "source.npy")) < 5 * np.sqrt(emitted * bundle))


def test_a_sphere_of_gas(treadle):
    sphere = {"shape": "sphere", "centre": [0.5] * 3, "diameter": 1}
    report = run(
        treadle,
        domain=CUBE | {"cells": [48] * 3},
        zones=[sphere | {"absorption": 2, "temperature": HOT}],
    )
    loss = report["gas"]["emitted"] - report["gas"]["absorbed"]["value"]
    assert loss / (np.pi * BLACK) == pytest.approx(0.703003, 0.01)


def test_the_errors_match_the_spread_over_seeds(treadle):
    reports = [run(treadle, "--seed", seed, bundles=5000, **slab(1)) for seed in range(12)]
    for part in (lambda each: each["walls"]["z_low"], lambda each: each["gauges"][0]):
        estimates = [part(report)["incident"] for report in reports]
        spread = np.std([each["value"] for each in estimates], ddof=1)
        assert 0.4 < spread / np.mean([each["error"] for each in estimates]) < 1.6


def test_the_methanol_fire(treadle):
    effort = ("--device", "cpu", "--threads", 1, "--bundles", 100_000, "--rays", 4096)
    report = treadle.json("radiation", "--demo", *effort)
    loss = report["gas"]["emitted"] - report["gas"]["absorbed"]["value"]
    assert loss == pytest.approx(0.2 * 249, 0.01)
    ratios = [each["incident"]["value"] / each["measured"]["value"] for each in report["gauges"]]
    assert len(ratios) == 23
    assert 0.75 < np.median(ratios) < 1.1
    assert min(ratios) > 0.45 and max(ratios) < 1.35
    assert (treadle.folder / "radiation-demo.png").read_bytes().startswith(b"\x89PNG")


FIRE = {"base": [0.5, 0.5, 0], "diameter": 0.6, "heat_release": 100, "radiative_fraction": 0.3}
SPECK = {"shape": "box", "low": [0] * 3, "high": [0.01] * 3, "absorption": 1, "temperature": 900}


@pytest.mark.parametrize(
    ("fields", "saying"),
    [
        ({}, "nothing emits"),
        ({"wall": {}}, "there is no field `wall`; the fields here are"),
        ({"version": 2}, "at version: only version 1 is read"),
        ({"domain": {"low": [0] * 3, "hihg": [1] * 3}}, "at domain.high: the field is missing"),
        ({"domain": CUBE | {"high": [1, 0, 1]}}, "`high` is not above `low` in y"),
        ({"domain": CUBE | {"cells": [2, 2.5, 2]}}, "at domain.cells[1]: expected a whole number"),
        ({"domain": CUBE | {"cells": [1000] * 3}}, "over 2^28 cells"),
        ({"gas": {"temperature": -5}}, "at gas.temperature: expected a number of at least 0"),
        ({"gas": {"absorption": "absent.npy"}}, "absent.npy"),
        ({"walls": {"all": {"emissivity": "0.5"}}}, "but found the text `0.5`"),
        ({"walls": {"all": "mirror"}}, "absorb so little"),
        ({"gauges": [UP, UP | {"position": [0, 2, 0]}]}, "gauges[1].position: it is outside"),
        ({"zones": [SPECK]}, "at zones[0]: it holds the centre of no cell"),
        ({"fire": FIRE | {"temperature": 600}}, "even an opaque flame"),
        ({"fire": FIRE | {"temperature": 1300, "height": 2}}, "the flame leaves the domain: in z"),
    ],
)
def test_impossible_scenarios(treadle, fields, saying):
    words = (scenario(treadle, **fields), "--device", "cpu", "--threads", 1, "--plot", "p.png")
    treadle.refuses("radiation", *words, saying=saying)


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ('{"domain": {}, "domain": {}}', "at domain: the field is given twice"),
        ('{\n"domain": ', "invalid JSON: parse error at line 2"),
        ("[]", "expected an object"),
        ("[" * 1000, "nest over 32 deep"),
    ],
)
def test_files_that_are_no_scenario(treadle, text, saying):
    (treadle.folder / "s.json").write_text(text)
    treadle.refuses("radiation", "s.json", saying=saying)


def test_a_field_is_checked(treadle):
    words = ("radiation", scenario(treadle, gas={"temperature": "t.npy"}))
    np.save(treadle.folder / "t.npy", np.ones((5, 6, 7)))
    treadle.refuses(*words, saying="the cells as [z, y, x] are [7, 6, 5]")
    np.save(treadle.folder / "t.npy", np.where(np.arange(210) == 37, np.nan, 1).reshape(7, 6, 5))
    treadle.refuses(*words, saying="element [1, 1, 2] is nan")
    treadle.refuses(*words, "--source", "t.csv", saying="does not end in .npy")


def test_coarse_cells_and_missed_walls_show_their_errors(treadle):
    """The ball gets a whole cell, and is so opaque that no bundle leaves it."""
    ball = {"shape": "sphere", "centre": [0.5] * 3, "diameter": 0.1}
    domain = {"low": [0, 0, 0], "high": [1, 1, 1], "cells": [5, 5, 5]}
    fields = {"domain": domain, "zones": [ball | {"absorption": 1e9, "temperature": 1000}]}
    (treadle.folder / "ball.json").write_text(json.dumps(fields))
    done = treadle.start("radiation", "ball.json", "--bundles", 100, "--device", "cpu", "--json")
    assert "the cells of zones[0] have 15.3 times its volume" in done.stderr
    report = json.loads(done.stdout)
    incident = report["walls"]["z_low"]["incident"]
    assert incident == {"value": 0, "error": pytest.approx(report["power"] / 100)}
