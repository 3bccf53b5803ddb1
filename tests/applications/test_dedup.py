"""`treadle dedup`, against a serial FastCDC and hashlib."""

import csv
import hashlib
import os
import random
import subprocess
from pathlib import Path

import pytest

PICTURE = Path(__file__).parent / "data/dedup/SekienAkashita.jpg"
GEARS = [int.from_bytes(hashlib.md5(bytes([i]) * 64).digest()[:8], "big") for i in range(256)]
MASKS = {1024: (0xD90003530000, 0x019000353000), 16384: (0xD90F03530000, 0xD90303530000)}


def lengths_of(data, least, usual, most):
    start = 0
    while start < len(data):
        length, state = min(most, len(data) - start), 0
        for i in range(least, length):
            state = (2 * state + GEARS[data[start + i]]) % 2**64
            if state & MASKS[usual][i >= usual] == 0:
                length = i
                break
        yield length
        start += length


def listed(treadle, *words):
    report = treadle.json("dedup", *words, "-o", "out.csv")
    with (treadle.folder / "out.csv").open(newline="") as file:
        return report, list(csv.DictReader(file))


def expect(treadle, files, sizes, *words):
    (treadle.folder / "in").mkdir(exist_ok=True)
    expected, firsts, repeated = [], {}, 0
    for number, data in enumerate(files):
        name, offset = f"in/{number:04}", 0
        (treadle.folder / name).write_bytes(data)
        for length in lengths_of(data, *sizes):
            digest = hashlib.sha256(data[offset : offset + length]).hexdigest()
            expected.append([len(expected), name, offset, length, digest, firsts.get(digest, "")])
            repeated += length * (digest in firsts)
            firsts.setdefault(digest, len(expected) - 1)
            offset += length
    options = ["--min", sizes[0], "--average", sizes[1], "--max", sizes[2]]
    report, rows = listed(treadle, "in", *options, *words)
    assert [list(row.values()) for row in rows] == [list(map(str, row)) for row in expected]
    assert (report["bytes"], report["duplicate_bytes"]) == (sum(map(len, files)), repeated)
    return report


def test_the_published_cuts(treadle, device):
    _, rows = listed(treadle, PICTURE, "--max", 65535, "--device", device)
    assert [int(row["length"]) for row in rows] == [21325, 17140, 28084, 18217, 24700]
    for row in rows:
        chunk = PICTURE.read_bytes()[int(row["offset"]) :][: int(row["length"])]
        assert (
            subprocess.check_output(["sha256sum"], input=chunk).split()[0] == row["sha256"].encode()
        )


@pytest.mark.parametrize("sizes", [(64, 1024, 2000), (1024, 1024, 1024), (4096, 16384, 65536)])
def test_files_across_the_borders_of_batches(treadle, device, sizes):
    source = random.Random(sizes[0])
    noise = source.randbytes(2**20)
    edited = noise[:300000] + b"new" + noise[300000:]
    files = [noise, b"", edited, bytes(200000), source.randbytes(7) * 30000, b""]
    assert expect(treadle, files, sizes, "--batch", 1, "--device", device)["saving"] > 0.1


def test_every_short_length_and_alignment(treadle, device):
    source = random.Random(2)
    files = [source.randbytes(length) for length in range(260)]
    expect(treadle, files + files[::7], (4096, 16384, 65536), "--device", device)


def test_bytes_at_which_a_cut_could_always_fall(treadle):
    def could_cut(pair):
        state = sum(GEARS[pair[i % 2]] << i for i in range(48))
        return state & MASKS[1024][1] == 0

    pair = next(filter(could_cut, ((a, b) for a in range(256) for b in range(256))))
    expect(treadle, [bytes(pair) * 50000], (64, 1024, 4096))


def test_more_than_four_gibibytes(treadle):
    tail = random.Random(3).randbytes(100000)
    with (treadle.folder / "disk").open("wb") as file:
        file.seek(2**32)
        file.write(tail)
    report, rows = listed(treadle, "disk")
    assert report["duplicate_bytes"] == 2**32 - 65536
    offset = 2**32
    for row, length in zip(rows[65536:], lengths_of(tail, 4096, 16384, 65536), strict=True):
        digest = hashlib.sha256(tail[offset - 2**32 :][:length]).hexdigest()
        assert (int(row["offset"]), row["sha256"]) == (offset, digest)
        offset += length


def test_links_are_not_counted_as_savings(treadle):
    folder = treadle.folder / "in"
    folder.mkdir()
    (folder / "a").write_bytes(b"abc")
    (folder / "hard").hardlink_to(folder / "a")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    done = treadle.start("dedup", "in", "in/a")
    assert "saving     0 bytes" in done.stdout
    assert "what is listed: 2" in done.stderr
    assert "special files: 2" in done.stderr


def test_a_pipe_is_read_when_it_is_named(treadle):
    said = subprocess.check_output([treadle.binary, "dedup", "/dev/stdin"], input=bytes(3 << 16))
    assert b"saving     131072 bytes, or 66.67%" in said


def test_names_stay_text(treadle):
    for name in ("=1+1", 'a,"b"\n\x1b'):
        (treadle.folder / name).write_bytes(b"same")
    _, rows = listed(treadle, "=1+1", 'a,"b"\n\x1b')
    assert [row["file"] for row in rows] == ["'=1+1", 'a,"b"\n\x1b']
    assert 'a,"b"??' in treadle("dedup", "=1+1", 'a,"b"\n\x1b')


def test_nothing_to_read(treadle):
    (treadle.folder / "empty").touch()
    assert treadle.json("dedup", "empty")["chunks"] == 0


def test_too_little_memory_names_the_option(treadle, device, monkeypatch):
    if device != "cuda" and device != "opencl":
        pytest.skip("only a device's own memory can be limited")
    monkeypatch.setenv("TREADLE_DEVICE_MEMORY", "1")
    monkeypatch.setenv("TREADLE_NO_SHARING", "1")
    treadle.refuses("dedup", "--demo", "--device", device, saying="try a smaller --batch")


def test_the_demo(treadle):
    assert 0.48 < treadle.json("dedup", "--demo")["saving"] < 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "cannot read absent: No such file"),
        (["a.csv", "--average", 3000], "power of two"),
        (["a.csv", "--min", 20000], "must lie between"),
        ([".", "-o", "a.csv"], "a.csv"),
        ([], "give either"),
    ],
)
def test_refusals(treadle, words, message):
    (treadle.folder / "a.csv").write_text("mine")
    treadle.refuses("dedup", *words, saying=message)
    assert (treadle.folder / "a.csv").read_text() == "mine"
