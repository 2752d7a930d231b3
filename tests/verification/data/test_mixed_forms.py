"""Random mixes of the ways to save a file: each gives the true numbers or a message, and nothing else."""

import csv
import io
import random

import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data

NAMES = ["Old page", "B", "10% off", "Variant 2", "T", "Day", "red, bold", "=A1*B1", "#1", "Treatment", "None"]
TITLES = [["Spring test"], ["Results 2024"], ["Exported:", "2024"], ["# made by a script"], ["Test; spring, 2024"], []]


def reward(rng, is_binary):
    return rng.randint(0, 1) if is_binary else round(rng.random(), rng.randint(1, 4))


def table(rng, names):
    is_binary = rng.random() < 0.3
    rows = [[reward(rng, is_binary) for _ in names] for _ in range(rng.choice([2, 3, 5, 12]))]
    return names, rows, sorted(map(list, zip(*rows, strict=True)))


def log(rng, names):
    is_binary = rng.random() < 0.5
    rows = [[name, reward(rng, is_binary)] for name in names + rng.choices(names, k=rng.randint(1, 9))]
    return ["arm", "reward"], rows, sorted([value for arm, value in rows if arm == name] for name in names)


def counts(rng, names):
    rows = [[name, trials := rng.randint(10, 10 ** rng.randint(2, 6)), rng.randint(0, trials)] for name in names]
    return ["arm", "trials", "successes"], rows, sorted([successes / trials] for _, trials, successes in rows)


def written(rng, header, rows):
    delimiter, has_comma, is_grouped = rng.choice(",,;;\t| "), rng.random() < 0.3, rng.random() < 0.3
    marks = str.maketrans(".,", ",.") if has_comma else {}
    rows = [
        [cell if isinstance(cell, str) else format(cell, "," * is_grouped).translate(marks) for cell in row]
        for row in rows
    ]
    if rng.random() < 0.4:
        name, label, start = rng.choice([("", "{}", 0), ("round", "{}", 1), ("date", "2024-03-{:02}", 1)])
        header, rows = [name, *header], [[label.format(index), *row] for index, row in enumerate(rows, start)]
    rows = [header, *rows] if rng.random() < 0.75 else rows
    if rng.random() < 0.3:
        rows.insert(rng.randint(0, len(rows)), rng.choice([[], [""] * len(header)]))
    titles = rng.sample(TITLES, rng.choice([0, 0, 1, 2]))
    text = io.StringIO()
    if delimiter == " ":
        text.writelines(" ".join(title) + "\n" for title in titles)
        titles, rows = [], [row for row in rows if any(row)]
    csv.writer(text, delimiter=delimiter, lineterminator=rng.choice(["\n", "\r\n"])).writerows([*titles, *rows])
    return text.getvalue()


def outcomes(kind, make, count, path, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        header, rows, truth = make(rng, names := rng.sample(NAMES, rng.randint(2, 4)))
        if is_spoilt := rng.random() < 0.25:
            rng.choice(rows)[-1] = rng.choice(["", "NA", "0.5x"])
        path.write_bytes((text := written(rng, header, rows)).encode())
        try:
            data = read_data(**{kind: path})
        except InputError as error:
            yield "spoilt" if is_spoilt else "refused", text, error
            continue
        by_arm = data.samples or (data.rates[:, None] if data.table is None else data.table.T)
        is_right = not is_spoilt and sorted(values.tolist() for values in by_arm) == truth
        # A table with no header has no names.
        is_right &= kind == "rewards" or set(data.arm_names) == set(names)
        yield "right" if is_right else "misread", text, data


@pytest.mark.parametrize(("kind", "make"), [("rewards", table), ("log", log), ("counts", counts)])
def test_nothing_is_misread(tmp_path, kind, make):
    found = list(outcomes(kind, make, 150, tmp_path / "data.csv"))
    assert [text for outcome, text, _ in found if outcome == "misread"] == []
    kinds = [outcome for outcome, *_ in found]
    assert kinds.count("right") > 8 * kinds.count("refused")
