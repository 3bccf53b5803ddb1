"""`treadle conflict` against closed forms, and a search of every pair at every time."""

import csv
import itertools

import numpy as np
import pytest
from scipy.special import ndtr

HEADER = "callsign,time,x,y,altitude\n"
CROSSING = HEADER + "A,0,-80,0,35000\nA,1200,80,0,35000\nB,0,3,-80,35000\nB,1200,3,80,35000\n"
EARTH = 6371 / 1.852
CERTAIN = ("--along-rate", 0, "--cross-rate", 0)


def run(treadle, text, *options, name="plans.csv", device="cpu"):
    (treadle.folder / name).write_text(text, newline="")
    return treadle.json("conflict", name, "--device", device, "--threads", 1, *options)["conflicts"]


def table_of(plans, header=HEADER):
    rows = (",".join(map(str, [i, *fix])) for i, plan in enumerate(plans) for fix in plan)
    return header + "\n".join(rows)


def test_the_closed_forms(treadle, device):
    """Perpendicular tracks, at one instant, with misses of 0, 5 and 10 nmi."""
    exact = {10: [0.821673, 0.387671, 0.020238], 20: [0.381692, 0.262046, 0.083299]}
    for minutes, probabilities in exact.items():
        plans = []
        for miss in (0, 5, 10):
            level, way, end = 20000 + 1000 * miss, 8 * minutes, 60 * minutes
            plans += [[(0, -way, 0, level), (end, 0, 0, level)]]
            plans += [[(0, miss, -way, level), (end, miss, 0, level)]]
        instant = ("--after", minutes, "--ahead", minutes, "--threshold", 0.01)
        found = run(treadle, table_of(plans), *instant, device=device)
        assert [each["probability"] for each in found] == pytest.approx(probabilities, abs=1e-4)
        assert [each["first"] for each in found] == ["0", "2", "4"]


def random_plans(count, side, seed):
    """Each turns at times of its own, and some climb, start late or end early."""
    random = np.random.default_rng(seed)
    times = np.sort(random.choice(np.arange(30, 1200, 30), (count, 5)) + np.arange(5), axis=1)
    times[random.random(count) < 0.8, 0] = 0
    times[random.random(count) < 0.8, -1] = 1200
    courses = random.uniform(0, 7, (count, 1)) + np.cumsum(random.normal(0, 0.5, (count, 4)), 1)
    steps = np.diff(times) * random.uniform(0.06, 0.14, (count, 1)) * np.exp(1j * courses)
    track = np.cumsum(np.column_stack([random.uniform(0, side, (count, 2)) @ [1, 1j], steps]), 1)
    levels = np.cumsum(random.choice([0] * 8 + [-1, 1], (count, 5)), axis=1)
    return np.stack([times, track.real, track.imag, 30000 + 1000 * levels], axis=-1)


def states_of(plan, times):
    """The place, the covariance as xx, xy and yy, and the altitude. NaN when it does not fly."""
    steps = np.diff(plan[:, 1] + 1j * plan[:, 2])
    flown = np.concatenate([[0], np.cumsum(abs(steps))])
    x, y, altitude, way = (
        np.interp(times, plan[:, 0], each, np.nan, np.nan) for each in (*plan[:, 1:].T, flown)
    )
    heading = (steps / abs(steps))[np.searchsorted(plan[1:-1, 0], times)]
    along = 0.25 * (times - plan[0, 0]) / 60 * heading
    across = np.minimum(way / 57, 1) * 1j * heading
    spread = sum(np.array([v.real**2, v.real * v.imag, v.imag**2]) for v in (along, across))
    return np.array([x, y]), spread, altitude


def within_five_miles(mean, spread):
    """Sums over x, with the conditional distribution of y."""
    (x, y), (xx, xy, yy) = mean[..., None], spread[..., None]
    deviation = np.sqrt(xx)
    low, high = (np.clip(x + side * deviation, -5, 5) for side in (-5, 5))
    edges = low + (high - low) * np.linspace(0, 1, 65)
    at = (edges[:, 1:] + edges[:, :-1]) / 2
    chord, centre = np.sqrt(25 - at**2), y + xy / xx * (at - x)
    rest = np.sqrt(yy - xy**2 / xx)
    inside = ndtr((chord - centre) / rest) - ndtr((-chord - centre) / rest)
    return np.sum(np.diff(ndtr((edges - x) / deviation)) * inside, axis=1)


def probabilities_of(a, b):
    mean, spread = a[0] - b[0], a[1] + b[1]
    near = (np.hypot(*mean) < 5 + 4 * np.sqrt(spread[0] + spread[2])) & (abs(a[2] - b[2]) < 999.9)
    found = np.zeros(len(near))
    found[near] = within_five_miles(mean[:, near], spread[:, near])
    return found


def criticalities(plans):
    """Looks on both sides of each second, where a plan may turn, and then closely at the best."""
    times = (np.arange(1200)[:, None] + [0.001, 0.999]).ravel()
    states = [states_of(plan, times) for plan in plans]
    found = {}
    for pair in itertools.combinations(range(len(plans)), 2):
        coarse = probabilities_of(*(states[i] for i in pair))
        if coarse.any():
            around = times[coarse.argmax()] + np.linspace(-1, 1, 101)
            found[pair] = probabilities_of(*(states_of(plans[i], around) for i in pair)).max()
    return found


def pairs_of(conflicts):
    return {(int(each["first"]), int(each["second"])): each["probability"] for each in conflicts}


def test_pruning_loses_no_pair(treadle, device):
    plans = random_plans(90, 130, 1)
    exact = criticalities(plans)
    assert sum(each > 0.1 for each in exact.values()) > 90
    for threshold in (0.01, 0.1, 0.7):
        conflicts = run(treadle, table_of(plans), "--threshold", threshold, device=device)
        found = pairs_of(conflicts)
        assert {pair for pair in exact if exact[pair] > threshold + 0.002} <= set(found)
        assert found == pytest.approx({pair: exact[pair] for pair in found}, abs=0.01)
        assert min(found.values()) >= threshold
        assert np.diff(list(found.values())).max() < 0.001


def test_every_pair_may_be_in_conflict(treadle):
    turns = np.exp(2j * np.pi * np.arange(200) / 200) * 20
    plans = [[(0, z.real, z.imag, 9000), (300, -z.real, -z.imag, 9000)] for z in turns]
    assert len(pairs_of(run(treadle, table_of(plans)))) == 200 * 199 // 2


@pytest.mark.parametrize(("latitude", "longitude"), [(52, 4), (-10, 180), (90, 0)])
def test_a_round_earth_is_nearly_flat(treadle, latitude, longitude):
    plans = random_plans(30, 60, 2)
    flat = pairs_of(run(treadle, table_of(plans)))
    x, y, tilt = (plans[..., 1] - 30) / EARTH, (plans[..., 2] - 30) / EARTH, np.radians(latitude)
    out = (np.sqrt(1 - x**2 - y**2) + 1j * y) * np.exp(1j * tilt)
    plans[..., 1] = np.degrees(np.arcsin(out.imag))
    plans[..., 2] = (longitude + np.degrees(np.arctan2(x, out.real)) + 180) % 360 - 180
    found = pairs_of(run(treadle, table_of(plans, "id,time,lat,lon,alt\n"), "--threshold", 0.08))
    assert len(flat) > 20
    assert {pair: found[pair] for pair in flat} == pytest.approx(flat, abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffPlans\r\n\r\nFlight;Time (min);X (nmi);Y (nmi);FL;Remark\r\n"
        "A;20;80,0;0;350;late\r\nA;0;-80;0;350\r\nB;0;3;-80;FL350\r\nB;20;3;80;350\r\n",
        "id,timestamp,x_km,y_km,altitude_m\nA,2024-02-29T23:50:00Z,-148.16,0,10668\n"
        "B,2024-03-01 00:50:00+01:00,5.556,-148.16,10668\n"
        "A,2024-03-01T00:10:00Z,148.16,0,10668\nB,2024-03-01T00:10,5.556,148.16,10668",
        CROSSING.replace(",0,-80", ",9:50,-80").replace("B,0", "B,9:50").replace("1200", "10:10"),
    ],
)
def test_tables_as_people_save_them(treadle, text):
    assert run(treadle, text) == [pytest.approx(run(treadle, CROSSING)[0], abs=1e-3)]


def test_the_reports(treadle):
    text = CROSSING.replace("A,", '"=A,1",')
    (found,) = run(treadle, text, "--now", 300, "-o", "o.csv", "--plot", "o.png", *CERTAIN)
    assert found["probability"] == pytest.approx(1, abs=1e-3)
    place = [found[name] for name in ("minutes", "distance", "x", "y", "altitude")]
    assert place == pytest.approx([5 + 1.5 / 8, 1.5 * np.sqrt(2), 2.25, 0.75, 35000], 1e-4)
    (row,) = csv.DictReader((treadle.folder / "o.csv").open())
    assert (row["first"], row["second"], row["distance"]) == ("'=A,1", "B", "2.12")
    assert (treadle.folder / "o.png").read_bytes().startswith(b"\x89PNG")
    assert "1 pair with a probability" in treadle("conflict", "plans.csv", "--device", "cpu")
    assert run(treadle, CROSSING, "--separation", 2, *CERTAIN) == []
    assert (
        run(treadle, CROSSING.replace("0,35000\nB,1200,3,80,35", "0,36000\nB,1200,3,80,36")) == []
    )


HEAD_ON = """# Two aircraft on the equator, 120 nmi apart
00:00:00.00>PAN 0 0
00:00:00.00>CRE KL1 B744 0 0 90 FL200 {0}
00:00:00.00>cre,kl2,A320,N00'00'00",E002'00'00",270,20000,{0}
"""


@pytest.mark.parametrize(("speed", "knots"), [("250", 335.95), ("M.5", 307.16)])
def test_bluesky_speeds_are_true_airspeeds(treadle, speed, knots):
    (found,) = run(treadle, HEAD_ON.format(speed), *CERTAIN, name="s.scn")
    assert found["minutes"] == pytest.approx(60 * np.radians(1) * EARTH / knots, 1e-3)
    assert (found["first"], found["longitude"]) == ("KL1", pytest.approx(1, 1e-3))


def test_a_scenario_as_bluesky_flies_it(treadle):
    """The closest approaches in BlueSky 1.1.1, whose aircraft take time to turn and to climb."""
    text = """00:00:00.00>CRE KL1 B744 52 3 80 FL300 280
        00:00:00.00>CRE KL2 A320 51 5 0 FL280 M.76
        00:00:00.00>CRE KL3 B738 53 6.5 240 FL300 270
        00:00:00.00>KL3 ADDWPT 52.6 5.5
        00:00:00.00>KL3 ADDWPT 51.8 4.2
        00:01:00.00>ALT KL2 FL300
        00:02:00.00>HDG KL1 85"""
    found = run(treadle, text, "--separation", 20, *CERTAIN, name="s.scn")
    assert [each["distance"] for each in found] == pytest.approx([7.76, 0.71, 8.30], abs=0.3)
    assert [each["minutes"] for each in found] == pytest.approx([9.43, 9.97, 10.33], abs=0.05)


@pytest.mark.parametrize(
    ("orders", "count"),
    [
        ("00:05:00>KL1 ALT FL220", 0),
        ("00:10:30>ALT KL1 FL220 500", 1),
        ("00:05:00>HDG KL2 300", 0),
        ("00:05:00>DEL KL2", 0),
        ("00:01:00>KL1 ADDWPT 0.3 0.5", 0),
        ("00:00:00>DEFWPT MID 0.5 1; KL1 ADDWPT MID; KL2 DEST MID", 1),
        ("00:05:00>MOVE KL1 1 1", 0),
    ],
)
def test_bluesky_orders(treadle, orders, count):
    assert len(run(treadle, HEAD_ON.format(250) + orders, *CERTAIN, name="s.scn")) == count


@pytest.mark.parametrize(
    ("order", "saying"),
    [
        ("0:01:00>WIND 0 0 , 180 25", "`WIND` is not understood, and may change a flight"),
        ("0:01:00>KL1 ADDWPT SPY", "there is no navigation database"),
        ("0:01:00>HDG KL3 90", "there is no aircraft `KL3`"),
        ("0:01:00>CRE KL1 B744 0 0 90 FL200 250", "`KL1` is flying already"),
        ("0:01:00>CRE KL3 B744 95 0 90 FL200 250", "`95` is not from 0 to 90"),
        ("CRE KL3", "expected `HH:MM:SS>COMMAND`"),
    ],
)
def test_bad_scenarios(treadle, order, saying):
    (treadle.folder / "s.scn").write_text(HEAD_ON.format(250) + order)
    treadle.refuses("conflict", "s.scn", "-o", "o.csv", saying=saying)


def test_unknown_orders_can_be_skipped(treadle):
    text = HEAD_ON.format(250) + "0:01:00>WIND 0 0 , 180 25"
    assert len(run(treadle, text, "--skip-unknown", name="s.scn")) == 1


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ("altitude", "height", "the header has no column `altitude`"),
        ("A,1200,80", "A,1200,8o", "under `x`"),
        ("A,1200,80", "A,1200,", "the cell is empty"),
        ("A,1200", "A,20", "would fly 28800 kt from line 2"),
        ("A,1200", "A,0", "is elsewhere at the same time on line 2"),
        ("A,1200", "C,1200", "`A` has one waypoint"),
        ("A,1200", "A,0:20", "is not written as the file's first time is"),
        ("A,1200", "A,1/2/2024", "is not a time such as"),
        ("A,1200,80,0,35000", "A,1200,80,0,35,000", "there are 6 cells under 5 headings"),
    ],
)
def test_bad_tables(treadle, old, new, saying):
    (treadle.folder / "plans.csv").write_text(CROSSING.replace(old, new))
    treadle.refuses("conflict", "plans.csv", "-o", "o.csv", saying=saying)


def test_bad_options(treadle):
    (treadle.folder / "plans.csv").write_text(CROSSING)
    treadle.refuses("conflict", "plans.csv", "--now", 5000, saying="no aircraft flies in that time")
    treadle.refuses("conflict", "plans.csv", "--after", 30, saying="--after is later than --ahead")
    treadle.refuses("conflict", "plans.csv", "-o", "plans.csv", saying="plans.csv")


def test_flight_levels_that_would_pass_for_feet_get_a_warning(treadle):
    rows = "A,0,0,0,350\nA,1200,0,160,350\nB,0,0,160,390\nB,1200,0,0,390\n"
    for heading, pairs in [("alt", "1 pair "), ("fl", "0 pairs")]:
        (treadle.folder / "levels.csv").write_text(f"id,time,x,y,{heading}\n{rows}")
        done = treadle.start("conflict", "levels.csv", "--device", "cpu")
        assert pairs in done.stdout
        assert ("no aircraft is above 390 feet" in done.stderr) == (heading == "alt")
