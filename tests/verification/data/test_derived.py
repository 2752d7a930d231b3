"""Totals, averages and differences are not read as arms, and real arms that resemble them are."""

import numpy as np
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data

HEADER, ROWS = "variant,visitors,conversions\n", "A,1000,100\nB,1200,180\n"


def rates_of(data):
    return dict(zip(data.arm_names, data.means, strict=True))


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "row",
    [
        *(f"{label},2200,280" for label in ("All users", "Total (2 variants)", "A+B", "NULL", "(All)", "")),
        *("B - A,200,80", "A vs B,-200,-80", "Uplift,200,80"),
    ],
)
def test_counts_that_surely_are_derived_are_left_out_wherever_they_stand(saved, row, place):
    rows = ROWS.split()
    rows.insert(place, row)
    data = read_data(counts=saved(HEADER + "\n".join(rows)))
    assert rates_of(data) == {"A": 0.1, "B": 0.15}
    assert f"Left out row {place + 2}" in data.notes[1]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{label},2200,280\n{ROWS}" for label in ("Combined", "Pooled", "Both", "Summary")),
        *(f"{ROWS}{label},2194,279\n" for label in ("All users", "Combined", "A+B")),
        f"All users,50000,900\n{ROWS}",
        *(f"{ROWS}{label},20,8\n" for label in ("B vs A", "% Change")),
        f"-1,2200,280\n{ROWS}",
        f"{ROWS}Écart,200,80\n",
        f"{ROWS}Avg per variant,1100,140\n",
    ],
)
def test_counts_that_may_be_derived_are_asked_about_and_the_remedies_work(saved, text):
    [label] = [row.split(",")[0] for row in text.splitlines() if row not in ROWS]
    with pytest.raises(InputError, match=r"may be worked out from the arms.*\(arm\)"):
        read_data(counts=saved(HEADER + text))
    assert len(read_data(counts=saved(HEADER + text), default_arm=label).arm_names) == 3
    assert f"{label} (arm)" in read_data(counts=saved(HEADER + text.replace(label, f"{label} (arm)"))).arm_names


@pytest.mark.parametrize(
    "text",
    [
        "Control,2000,250\nRed,1000,100\nBlue,1000,150\n",
        "Red,1000,100\nBlue,1000,150\nOld page,2000,250\n",
        "A,2000,250\nB,1000,100\nC,1000,150\n",
        "Green,2011,243\nRed,1000,100\nBlue,1000,150\n",
        "Control,1000,90\nA,1000,100\nB,1000,150\nA+B,1000,170\n",
        "Control,1000,100\nSummary,1000,150\nAll features,1000,120\n",
    ],
)
def test_real_arms_that_resemble_totals_are_read(saved, text):
    assert len(read_data(counts=saved(HEADER + text)).arm_names) == text.count("\n")


def test_the_big_arm_of_an_even_split_is_seldom_asked_about():
    rng, asked = np.random.default_rng(0), 0
    for _ in range(200):
        trials = rng.multinomial(20_000, [0.5, 0.25, 0.25])
        counts = list(zip(trials, rng.binomial(trials, 0.1), strict=True))
        assert len(read_data(counts=dict(zip(("Control", "Red", "Blue"), counts, strict=True))).arm_names) == 3
        try:
            assert len(read_data(counts=dict(zip(("Green", "Red", "Blue"), counts, strict=True))).arm_names) == 3
        except InputError:
            asked += 1
    assert asked < 20


DAYS = "A,2024-01-01,500,60\nA,2024-01-02,500,40\nB,2024-01-01,600,80\nB,2024-01-02,600,100\n"
SUBTOTALS = {
    "rollup": "A,NULL,1000,100\nB,NULL,1200,180\nNULL,NULL,2200,280\n",
    "cube": "A,,1000,100\nB,,1200,180\n,2024-01-01,1100,140\n,2024-01-02,1100,140\n,,2200,280\n",
    "pivot table": "A Total,,1000,100\nB Total,,1200,180\nGrand Total,,2200,280\n",
    "all users by day": "All users,2024-01-01,1100,140\nAll users,2024-01-02,1100,140\n",
    "all days": "A,All days,1000,100\nB,All days,1200,180\n",
}


@pytest.mark.parametrize("rows", SUBTOTALS.values(), ids=SUBTOTALS)
def test_subtotals_of_days_are_left_out(saved, rows):
    data = read_data(counts=saved("variant,date,visitors,conversions\n" + DAYS + rows), repeats="add")
    assert (data.sizes, rates_of(data)) == ([1000, 1200], {"A": 0.1, "B": 0.15})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (DAYS + "A,All days,950,99\nB,All days,1100,170\n", "may mark subtotals"),
        ("A,2024-01-01,500,60\n,2024-01-02,500,60\nB,2024-01-01,500,70\n,2024-01-02,500,70\n", "the cell is empty"),
    ],
)
def test_distinct_users_and_merged_cells_are_not_taken_for_sums(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read_data(counts=saved("variant,date,visitors,conversions\n" + rows), repeats="add")


def test_a_control_that_heads_its_own_rows_is_asked_about(saved):
    with pytest.raises(InputError, match="'Control' is the sum of the 2 rows below"):
        read_data(counts=saved(HEADER + "Control,1000,100\nmobile,600,50\ndesktop,400,50\nNew,1200,180\n"))


def test_an_arm_that_ties_with_the_one_it_names_is_not_left_out(saved):
    with pytest.raises(InputError, match="'A to all' is the sum"):
        read_data(counts=saved(HEADER + ROWS + "A to all,1000,100\n"))


@pytest.mark.parametrize("arms", [3, 60])
def test_a_column_about_the_control_is_asked_about(arms):
    frame = pd.DataFrame(np.random.default_rng(0).random((12, arms))).add_prefix("page ")
    frame.insert(1, "control std", 0.1)
    with pytest.raises(InputError, match=r"'control std'.*worked out from"):
        read_data(rewards=frame)


def test_a_last_sum_among_rows_with_no_names_is_asked_about():
    with pytest.raises(InputError, match="row 2: this row is the sum of the others"):
        read_data(counts=[(1000, 100), (1200, 180), (2200, 280)])


def test_a_total_that_is_labelled_past_the_headers_end(saved):
    data = read_data(counts=saved(f"# ----\n# All Users\n\n{HEADER},2190,279,Grand total\n{ROWS}"))
    assert rates_of(data) == {"A": 0.1, "B": 0.15}


@pytest.mark.parametrize("spans", [("Last 7 days", "Last 30 days"), ("Jan 1 - Jan 7", "Jan 1 - Jan 31")])
def test_spans_of_days_are_added_up_only_when_asked(saved, spans):
    text = "variant,date,visitors,conversions\nA,{0},1000,100\nA,{1},1400,120\nB,{0},1000,150\nB,{1},1350,160\n"
    with pytest.raises(InputError, match="--repeats add"):
        read_data(counts=saved(text.format(*spans)))
    for periods in ("Week 1", "Week 2"), ("Monday", "Tuesday"):
        assert read_data(counts=saved(text.format(*periods))).sizes == [2400, 2350]


def test_an_arm_that_repeats_the_others_pulls_is_asked_about():
    arms = {"A": [0, 1, 0], "B": [1, 1, 0]}
    with pytest.raises(InputError, match="'All users' has just the rewards of the other arms"):
        read_data(log=arms | {"All users": arms["A"] + arms["B"]})
    assert read_data(log=arms | {"Control": arms["A"] + arms["B"]}).sizes == [6, 3, 3]


def test_a_subtotal_and_a_total_together(saved):
    text = HEADER + "All users,3200,370\nControl,1000,90\n" + ROWS + "All treatments,2200,280\n"
    assert read_data(counts=saved(text)).arm_names == ["Control", "A", "B"]


LOG = "arm,reward\nA,1\nA,0\nA,0\n{}B,1\nB,1\nB,0\n{}"


@pytest.mark.parametrize(
    "rows",
    [
        ("A Average,0.333\n", "B Average,0.667\nGrand Average,0.5\n"),
        ("A Total,1\n", "B Total,2\nGrand Total,3\n"),
        ("A Count,3\n", "B Count,3\n"),
        ("Average,0.33\n", "Average,0.67\n"),
        ("", "Overall mean,0.5\n"),
        ("", ",\nMean A,0.333\nMean B,0.667\n"),
        ("", "Conversion rate,0.5\n"),
    ],
)
def test_a_logs_subtotals_and_footers_are_left_out(saved, rows):
    data = read_data(log=saved(LOG.format(*rows)))
    assert (data.sizes, rates_of(data)) == ([3, 3], {"A": 1 / 3, "B": 2 / 3})
    assert "Left out row" in data.notes[1]


FINE_LOG = "arm,reward\n" + "Red,0.25\nRed,0.5\nBlue,0.75\nBlue,1\n" * 5


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (LOG.format("", "p-value,0.41\n"), "p-value"),
        (LOG.format("A StdDev,0.577\n", ""), "A StdDev"),
        (FINE_LOG + "Keskiarvo,0.625\n", "Keskiarvo"),
        (FINE_LOG + "Spread,0.28\n", "Spread"),
    ],
)
def test_a_lone_row_that_may_be_no_pull_is_asked_about(saved, text, label):
    with pytest.raises(InputError, match=f"'{label}' has one row"):
        read_data(log=saved(text))
    assert len(read_data(log=saved(text.replace(label, f"{label} (arm)"))).arm_names) == 3


@pytest.mark.parametrize(
    "text", [LOG.format("Green,0\n", ""), LOG.format("A v2,1\n", ""), FINE_LOG + "Control,0.6\n", FINE_LOG + "C,0.1\n"]
)
def test_an_arm_may_have_one_pull(saved, text):
    assert sorted(read_data(log=saved(text)).sizes)[0] == 1


@pytest.mark.parametrize(
    "text",
    [
        "arm,user,reward\nA,u1,1\nA,u2,0\nA,Average,0.5\nB,u3,1\nB,u4,0\nB,u5,0\nB,Average,0.33\n",
        "arm,user,reward\nA,u1,1\nA,u2,0\nB,u3,1\nB,u4,0\nB,u5,0\nA,NULL,0.5\nB,NULL,0.3333\n",
    ],
)
def test_a_logs_subtotals_under_the_arms_own_names_are_asked_about(saved, text):
    with pytest.raises(InputError, match="of its arm's other rows"):
        read_data(log=saved(text))


TABLE = pd.DataFrame(np.random.default_rng(0).random((12, 2)).round(3) / 2, columns=["Red", "Blue"])
SUM, GAP = TABLE.Red + TABLE.Blue, TABLE.Blue - TABLE.Red


@pytest.mark.parametrize(("name", "cells"), [("All users", SUM / 2), ("Red+Blue", SUM), ("Blue - Red", GAP)])
def test_a_column_that_surely_is_derived_is_left_out(name, cells):
    data = read_data(rewards=TABLE.assign(**{name: cells.round(3)}))
    assert data.arm_names == ["Red", "Blue"]
    assert name in data.notes[1]


@pytest.mark.parametrize("cells", [SUM, SUM / 2, TABLE.max(axis=1)])
def test_a_column_that_only_its_numbers_show_to_be_derived_is_asked_about(cells):
    frame = TABLE.assign(Pooled=cells)
    with pytest.raises(InputError, match=r"'Pooled'.*worked out from the others"):
        read_data(rewards=frame)
    assert len(read_data(rewards=frame, columns=list(frame)).arm_names) == 3


@pytest.mark.parametrize("name", ["Red+Blue", "All features"])
def test_a_column_that_is_only_named_like_a_summary_is_an_arm(name):
    assert len(read_data(rewards=TABLE.assign(**{name: TABLE.Red.to_numpy()[::-1]})).arm_names) == 3


@pytest.mark.parametrize("place", [0, 6, 12])
@pytest.mark.parametrize("label", ["All dates", "Week 1", "std", ""])
def test_a_tables_row_without_a_date_is_asked_about(saved, label, place):
    rows = [f"2024-01-{day:02},{red},{blue}" for day, (red, blue) in enumerate(TABLE.to_numpy(), 1)]
    rows.insert(place, f"{label},0.2,0.3")
    with pytest.raises(InputError, match=f"row {place + 2}, .*may be totals"):
        read_data(rewards=saved("date,Red,Blue\n" + "\n".join(rows)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n0.25,0.75\n0,1\n1,1\n0,0\n0,1\n", "first row is the average"),
        ("a,b\n0,1\n1,1\n0,0\n0,1\n1,0\n0,1\n0.33,0.67\n", "last row is the average"),
    ],
)
def test_a_tables_unlabelled_averages_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_data(rewards=saved(text))


def test_a_frames_index_shows_its_summary_rows():
    summary = TABLE.agg(["mean", "median"]).round(2)
    for parts in (TABLE, summary), (summary, TABLE):
        assert read_data(rewards=pd.concat(parts)).table.tolist() == TABLE.to_numpy().tolist()
    with pytest.raises(InputError, match="may be totals"):
        read_data(rewards=pd.concat([TABLE, TABLE.agg(["std"])]))


@pytest.mark.parametrize(
    "footer", ["\nA,42\nB,50\n", "A,10.5\nB,12.5\n", "B,4\nA,4\n", "A,42\nB,50\nA,10.5\nB,12.5\nA,20\nB,30\n"]
)
def test_subtotals_that_bear_only_their_arms_names_are_no_pulls(saved, footer):
    pulls = "variant,revenue\nA,10\nB,30\nA,20\nB,0\nA,0\nB,15\nA,12\nB,5\n"
    assert list(read_data(log=saved(pulls), range="0,100").sizes) == [4, 4]
    with pytest.raises(InputError, match="each arm's subtotal"):
        read_data(log=saved(pulls + footer), range="0,100")


def test_arms_that_always_pay_the_same_have_no_subtotals():
    assert list(read_data(log=[("A", 0.5), ("B", 0.25)] * 6).means) == [0.5, 0.25]


def test_a_near_sum_of_uneven_arms_is_asked_about_under_any_label():
    with pytest.raises(InputError, match="about as large as the others together"):
        read_data(counts={"Control": (2000, 200), "B": (1000, 150), "Összesen": (2800, 340)})


@pytest.mark.parametrize("offset", [0, 1])
def test_a_ratio_of_two_arms_is_no_arm(offset):
    low, high, other = np.sort(np.random.default_rng(0).uniform(0.5, 0.9, (3, 30)), axis=0)
    ratio = (high / low - 1 if offset else low / high).round(4)
    table = pd.DataFrame({"Red": low, "Blue": high, "Green": other})
    with pytest.raises(InputError, match="worked out from the others"):
        read_data(rewards=table.assign(rel=ratio))
    assert list(read_data(rewards=table.assign(**{"Red/Blue": ratio})).arm_names) == ["Red", "Blue", "Green"]
