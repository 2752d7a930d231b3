from contextlib import nullcontext

import numpy as np
import openpyxl
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data
from small_data import SPACED

NAMES = ["Old page", "Red", "Blue"]
TABLE = [[0.4, 0.125, 1], [0.4, 0.7, 0], [0.4, 0.2, 0.35]]
HEADER, BODY = "Old page,Red,Blue\n", "0.4,0.125,1\n0.4,0.7,0\n0.4,0.2,0.35\n"
CLEAN = HEADER + BODY
CONTINENTAL = CLEAN.replace(",", ";").replace(".", ",")


def with_column(*cells, delimiter=",", text=CLEAN):
    return "".join(f"{cell}{delimiter}{line}\n" for cell, line in zip(cells, text.splitlines(), strict=True))


SAME = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CONTINENTAL,
    "quoted decimal commas": HEADER + '"0,4","0,125",1\n"0,4","0,7",0\n"0,4","0,2","0,35"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CONTINENTAL.replace(";", "\t"),
    "aligned with spaces": CLEAN.replace(",", "    "),
    "spaces and quoted names": '"Old page" "Red" "Blue"\n' + BODY.replace(",", " "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces around quotes": '"Old page" , "Red" , "Blue"\n' + BODY,
    "markdown": "| Old page | Red | Blue |\n|---|---|---|\n"
    + "".join(f"|{r}|\n" for r in BODY.replace(",", "|").split()),
    "sep line": "sep=;\n" + CONTINENTAL,
    "title": "Results, spring 2024\n\n" + CONTINENTAL,
    "padded title and facts": "Results,,\nYear,2024,\nAuthor:,Ops,\n" + CLEAN,
    "comments": "# one, two, three\n" + HEADER + "# a remark\n" + BODY,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "empty first column": with_column("", "", "", ""),
    "pandas index": with_column("", 0, 1, 2),
    "shuffled pandas index": with_column("", 1, 7, 0),
    "index read and saved again": with_column("Unnamed: 0", 0, 1, 2),
    "R's row names": HEADER + with_column(1, 2, 3, text=BODY),
    "rounds": with_column("Round", 1, 2, 3),
    "t": with_column("t", 10, 20, 30),
    "unknown counter": with_column("Runde", 1, 2, 3),
    "dates": with_column("when", "2024-03-01", "2024-03-02", "2024-03-03"),
    "continental dates": with_column("Tag", "1.3.2024", "2.3.2024", "3.3.2024", delimiter=";", text=CONTINENTAL),
    "totals row": with_column("day", 1, 2, 3) + "Total,1.2,1.025,1.35\nAverage,0.4,0.34,0.45\n",
    "averages first": with_column(
        "date", "Average", "2024-03-01", "2024-03-02", "2024-03-03", text=HEADER + "0.4,0.3,0.5\n" + BODY
    ),
    "totals column": with_column("Total", 1.525, 1.1, 0.95),
    "footnote": CLEAN + "\nFrom the spring report\n",
    "header twice": HEADER + BODY.replace("1\n", "1\n" + HEADER),
    "percentages": HEADER + "40%,12.5%,100%\n40%,70 %,0%\n40%,20%,35%\n",
    "exponents": HEADER + "4e-1,1.25E-01,+1\n.4,0.7,0.\n0.4,0.2,0.35\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_table_as_people_save_it(saved, text):
    data = read_data(rewards=saved(text))
    assert (data.arm_names, data.table.tolist()) == (NAMES, TABLE)


UNNAMED = {
    "commas": BODY,
    "title": "My results\n" + BODY,
    "spaces": BODY.replace(",", " "),
    "spaces and decimal commas": BODY.replace(",", " ").replace(".", ","),
    "semicolons and decimal commas": BODY.replace(",", ";").replace(".", ","),
    "counter": with_column(0, 1, 2, text=BODY),
    "dates": with_column("2024-03-01", "2024-03-02", "2024-03-03", text=BODY),
}


@pytest.mark.parametrize("text", UNNAMED.values(), ids=UNNAMED)
def test_without_a_header_no_row_is_lost(saved, text):
    data = read_data(rewards=saved(text))
    assert (data.arm_names, data.table.tolist()) == (["arm 0", "arm 1", "arm 2"], TABLE)


@pytest.mark.parametrize(
    "text",
    [
        "0.1,0.5,0.9\n" * 30,
        "1,0\n" + "0,1\n1,0\n" * 5,
        "1,0,1\n0,0,1\n",
        "0.42,0.17\n0.58,0.31\n",
        "0.5,0.25,1\n0.5,0.75,0\n0.5,0.1,0.3\n",
        "0.8444218515,0.7579544029\n0.42,0.25\n",
    ],
)
def test_a_first_row_like_the_rest_is_a_round(saved, text):
    assert read_data(rewards=saved(text)).table.tolist() == np.loadtxt(text.split(), delimiter=",").tolist()


@pytest.mark.parametrize("text", ["0,1,2\n" + BODY, with_column("", 0, 1, 2, text="0,1,2\n" + BODY)])
def test_the_numbered_header_that_pandas_writes(saved, text):
    data = read_data(rewards=saved(text))
    assert (data.arm_names, data.table.tolist()) == (["0", "1", "2"], TABLE)


@pytest.mark.parametrize("corner", ["", "date"])
def test_numbered_arms_beside_dates(saved, corner):
    data = read_data(rewards=saved(f"{corner},0,1\n2024-01-01,1,1\n2024-01-02,0,1\n"))
    assert (data.arm_names, data.table.tolist()) == (["0", "1"], [[1, 1], [0, 1]])


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_the_header_that_numpy_writes(tmp_path, delimiter):
    np.savetxt(tmp_path / "t.txt", TABLE, delimiter=delimiter, header=delimiter.join("abc"))
    data = read_data(rewards=tmp_path / "t.txt")
    assert (data.arm_names, data.table.tolist()) == (["a", "b", "c"], TABLE)


REFUSED = {
    "empty cell": ("Title\n\n" + CLEAN.replace("0.7", ""), r"row 5, column 2 \('Red'\): the cell is empty"),
    "empty cell in the first row": (BODY.replace("0.125", ""), "row 1, column 2: the cell is empty"),
    "first row all missing": ("NA,NA,NA\n" + BODY, "row 1, column 1: the value is missing"),
    "short last row": (CLEAN + "0.4\n", "row 5, column 2 .*empty"),
    "nan": (CLEAN.replace("0.7", "nan"), "row 3, column 2 .*missing"),
    "infinity": (CLEAN.replace("0.7", "inf"), "'inf' is not a finite number"),
    "typo": (CLEAN.replace("0.7", "0.7o"), "row 3, column 2 .*'0.7o'"),
    "typo that looks like a header": (BODY.replace("0.125", "0.l25"), "header or data with a bad cell"),
    "row of words among the data": (CLEAN + "a,b,c\n" + BODY, "row 5, column 1 .*'a'"),
    "two header rows": (HEADER + "rate,rate,rate\n" + BODY, "row 2, .*--header"),
    "unquoted decimal commas": (CLEAN.replace(".", ","), "more cells than the header"),
    "two decimal marks": (CONTINENTAL.replace("0,7", "0.7"), "write every number one way"),
    "names twice": (CLEAN.replace("Blue", "Red"), "2 arms are named 'Red'"),
    "no name": (CLEAN.replace("Red", ""), "column 2: it has no name"),
    "escape in a name": (CLEAN.replace("Red", "\x1b[31mRed"), "control character"),
    "spaces in names": (CLEAN.replace(",", " "), "empty|header"),
    "names or rewards": ("0,1\n1,1\n0,0\n", "--header 1 .* --header none"),
    "yes and no as names": ("Yes,No\nno,no\nyes,no\n", "--header 1"),
    "empty first cell": (",0,1\n1,1,0\n0,1,1\n1,0,0\n", "header or data"),
    "a last row with no date": ("date,a,b\n2024-01-01,0,1\n2024-01-02,1,1\nKeskiarvo,0.5,1\n", "may be totals"),
    "discounts as names": ("0%,5%,10%\n" + BODY, "--header 1"),
    "rates as names, over 0 and 1": ("0.1,0.25\n1,0\n0,0\n1,1\n", "arms' names or the first round"),
    "rates as names, over long numbers": ("0,0.5\n" + "0.123,0.456\n0,0.789\n" * 10, "arms' names"),
    "even steps as names": ("0.1,0.2,0.3\n" + BODY, "arms' names"),
    "two rows, and an index or an arm": ("0,0.41,0.12\n1,0.43,0.7\n", "column 1 may be an arm or may number"),
    "two rows under any name": ("Runde,a,b\n0,0.4,0.125\n1,0.4,0.7\n", "may number the rounds"),
    "1 and 0 as names": ("1,0\n0.23,0.55\n0.31,0.12\n", "arms' names"),
    "long numbers as names": ("0.333333333,0.666666667\n0,1\n1,1\n", "arms' names"),
    "names in no order": ("0.2,0.1,0.5\n" + "0.3,0.1,0.7\n0.2,0.6,0.5\n" * 10, "arms' names or the first round"),
    "odd steps as names": ("0.12,0.14,0.16\n" + "0.31,0.12,0.77\n0.23,0.64,0.52\n", "arms' names"),
    "two rows under t": ("t,a,b\n0,0.4,0.125\n1,0.4,0.7\n", "may number the rounds"),
    "unlabelled averages": ("a,b\n0,1\n1,1\n0,0\n0,1\n0.25,0.75\n", "row 6: this last row is the average"),
    "unlabelled sums": (CLEAN + "1.2,1.025,1.35\n", "row 5: this last row is the sum"),
    "outside [0, 1]": (CLEAN.replace("0.7", "7"), r"row 3, column 2 .*outside \[0, 1\].*--range"),
    "percent in the name": (CLEAN.replace("Red", "Red (%)"), "--range 0,100"),
    "arms in rows": ("name,mon,tue\nOld,0.1,0.2\nNew,0.3,0.4\n", "a column for each arm"),
    "a log": ("arm,reward\n0,1\n1,0\n0,0\n", "--log"),
    "counts": ("arm,trials,successes\n0,10,5\n1,10,7\n", "--counts"),
    "one column": ("Red\n0.5\n0.25\n", "2 or more arms"),
    "open quote": (CLEAN.replace("0.7", '"0.7'), "row 3: a cell's quotes"),
    "header alone": (HEADER, "no rows of data"),
    "nothing": ("", "no rows of data"),
    "empty rows alone": ("\n,,\n", "no rows of data"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_a_message_names_the_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_data(rewards=saved(text))


@pytest.mark.parametrize("prices", [(10, 25, 50), (25, 10, 50), (0, 20, 40), (12.34, 45.67)])
@pytest.mark.parametrize("others", ["", "all buy"])
def test_prices_as_names_are_not_taken_for_a_round(saved, prices, others):
    bought = np.random.default_rng(0).random((40, len(prices))) < 0.4
    bought[:, 0] |= bool(others)
    path = saved("\n".join(",".join(f"{cell:g}" for cell in row) for row in [prices, *(bought * prices)]))
    with pytest.raises(InputError, match="--header 1"):
        read_data(rewards=path, range=(0, 50))
    assert read_data(rewards=path, range=(0, 50), header=1).sizes == [40] * len(prices)


def test_decimal_commas_between_spaces_are_no_delimiters(saved):
    data = read_data(rewards=saved("0,6006 0,47 0,8535\n0,8 0,3 0,93\n0,723 0,26 0,333\n"), range=(0, 2**14))
    assert (data.table[0] * 2**14).tolist() == [0.6006, 0.47, 0.8535]


def test_yes_and_no_above_digits_are_names(saved):
    assert read_data(rewards=saved("Yes,No\n0.5,1\n0,0\n")).arm_names == ["Yes", "No"]


@pytest.mark.parametrize("delimiter", [",", " ", ";"])
def test_a_point_before_three_digits_is_asked_about_only_if_both_readings_fit(saved, delimiter):
    path = saved("a,b\n1.250,2.500\n3.125,4.000\n".replace(",", delimiter))
    with pytest.raises(InputError, match="--decimal"):
        read_data(rewards=path, range=(0, 5000))
    assert read_data(rewards=path, range=(0, 8)).table[0, 0] == 1.25 / 8


def test_options_settle_what_is_unclear(saved):
    path = saved("0,1\n1,1\n0,0\n")
    assert read_data(rewards=path, header="none").table.tolist() == [[0, 1], [1, 1], [0, 0]]
    assert read_data(rewards=path, header=1).table.tolist() == [[1, 1], [0, 0]]
    assert read_data(rewards=saved(CLEAN), columns="Blue, Red, 1").arm_names == ["Old page", "Blue", "Red"]
    with pytest.raises(InputError, match="Did you mean 'Blue'"):
        read_data(rewards=saved(CLEAN), columns=["Red", "Bleu"])
    with pytest.raises(InputError, match="may be an arm or may number the rounds"):
        read_data(rewards=saved(with_column("Runde", 1, 2, 3)), range=(0, 5))


@pytest.mark.parametrize(
    "cells",
    [
        ("1,250.5", "-20"),
        ("1.250,5", "−20"),
        ("1 250,50 €", "-20,00 €"),
        ("$1,250.50", "-$20.00"),
        ("1'250.5", "-2e1"),
        ("1\u202f250,5", "-20"),
    ],
)
def test_thousands_separators_and_money(saved, cells):
    data = read_data(rewards=saved("a;b\n{};{}\n".format(*cells)), range="-48,2000")
    assert data.table.tolist() == [[1298.5 / 2048, 28 / 2048]]


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,250", 1250, 1.25), ("1.250", 1.25, 1250)])
def test_an_ambiguous_number_is_not_guessed(saved, cell, point, comma):
    path = saved(f"a;b\n7;{cell}\n")
    with pytest.raises(InputError, match=r"row 2, column 2 .*--decimal"):
        read_data(rewards=path, range=(0, 2048))
    for decimal, value in ("point", point), ("comma", comma):
        assert read_data(rewards=path, range=(0, 2048), decimal=decimal).table[0, 1] == value / 2048


@pytest.mark.parametrize(
    ("text", "range", "message"),
    [
        ("a,b\n5,60\n", "0,50", "'60' lies outside --range 0,50"),
        ("a,b\n5%,60%\n", "0,100", "percentages are read as shares"),
        ("a,b\n$5,€6\n", "0,100", "one currency"),
        ("a,b\n5,6\n", "10,0", "LOW must be below HIGH"),
        ("a,b\n5,6\n", "0,5,10", "must be LOW,HIGH"),
    ],
)
def test_a_range_must_fit(saved, text, range, message):
    with pytest.raises(InputError, match=message):
        read_data(rewards=saved(text), range=range)


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), (" ", "."), ("   ", ".")])
def test_a_long_file_is_read_exactly_and_its_rows_are_counted(saved, monkeypatch, delimiter, mark):
    monkeypatch.setattr("regretproof.verification.data.delimited._BLOCK", 2**15)
    table = np.random.default_rng(0).random((4000, 3))
    lines = [delimiter.join(map(repr, row)).replace(".", mark) for row in table.tolist()]
    lines = ["Title", delimiter.join("abc"), *lines[:2000], "", *lines[2000:]]
    assert np.array_equal(read_data(rewards=saved("\n".join(lines))).table, table)
    lines[3500] = lines[3500].rpartition(delimiter)[0]
    with pytest.raises(InputError, match="row 3501, column 3" if delimiter.strip(" ") else "row 3501: .* 2 of 3"):
        read_data(rewards=saved("\n".join(lines)))


@pytest.mark.parametrize(
    ("header", "first_cells", "message"),
    [
        ("run,A,B", "0,0,1,1", "may number the rounds"),
        ("max,A,B", "0.5,0.5,0.5,0.5", "worked out from the others"),
        ("t,loss_0,loss_1", "11,12,13,14", "looks like a loss"),
        ("date,A,B", "2021-04-01,2021-03-01,2021-02-01,2021-01-01", "run backwards"),
    ],
)
def test_a_table_that_may_not_be_rewards_in_order_is_read_only_when_told(saved, header, first_cells, message):
    file = saved("\n".join([header, *(f"{cell},0.25,0.5" for cell in first_cells.split(","))]))
    with pytest.raises(InputError, match=message):
        read_data(rewards=file)
    assert read_data(rewards=file, columns="2,3", rows="as-is").means.tolist() == [0.25, 0.5]


DAYS = pd.date_range("2024-01-20", periods=30)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        *(("date", DAYS.strftime(form)) for form in ("%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y")),
        ("timestamp", 1704067200 + 86400 * pd.RangeIndex(30)),
        ("round", range(1, 31)),
    ],
)
def test_rounds_that_run_backwards_are_asked_about(saved, name, labels):
    frame = pd.DataFrame({"A": [0, 1] * 15, "B": [1, 1, 0] * 10, name: labels})
    assert read_data(rewards=saved(frame.to_csv(index=False))).arm_names == ["A", "B"]
    with pytest.raises(InputError, match="run backwards"):
        read_data(rewards=saved(frame[::-1].to_csv(index=False)))


def test_a_frames_dates_may_not_run_backwards():
    frame = pd.DataFrame({"A": [0, 1] * 15, "B": [1, 1, 0] * 10}, index=DAYS)
    with pytest.raises(InputError, match="run backwards"):
        read_data(rewards=frame[::-1])
    assert read_data(rewards=frame[::-1], rows="as-is").table[0].tolist() == [1, 0]


def test_running_totals_are_asked_about_under_any_name():
    with pytest.raises(InputError, match="running total"):
        read_data(rewards=pd.DataFrame({"A": [0, 1] * 15, "B": [1, 1, 0] * 10}).cumsum(), range=(0, 30))


def test_columns_are_not_picked_by_number_from_a_numbered_frame():
    with pytest.raises(InputError, match="count from 0"):
        read_data(rewards=pd.DataFrame([[0, 1, 0], [1, 1, 0]]), columns=[1, 2])


@pytest.mark.parametrize("rounds", [30, 1000])
@pytest.mark.parametrize("decimals", [3, 12])
@pytest.mark.parametrize("seed", range(5))
def test_running_averages_are_told_from_rewards(rounds, decimals, seed):
    rewards = np.random.default_rng(seed).beta(2, 3, (rounds, 2))
    averages = rewards.cumsum(axis=0) / np.arange(1, rounds + 1)[:, None]
    with pytest.raises(InputError, match="running total or average"):
        read_data(rewards=dict(zip("AB", averages.round(decimals).T, strict=True)))
    assert read_data(rewards=dict(zip("AB", rewards.T, strict=True))).table.tolist() == rewards.tolist()


@pytest.mark.parametrize(("decimals", "gap"), [(4, ""), (2, "\n")])
@pytest.mark.parametrize("seed", range(5))
def test_a_rounded_average_below_a_table_is_no_round(saved, decimals, gap, seed):
    rewards = np.random.default_rng(seed).random((40, 2)).round(2)
    text = "A,B\n" + "".join(f"{a},{b}\n" for a, b in rewards)
    assert len(read_data(rewards=saved(text)).table) == 40
    with pytest.raises(InputError, match="stand apart" if gap else "is the average of the others"):
        read_data(rewards=saved(text + gap + ",".join(map(str, rewards.mean(axis=0).round(decimals)))))


@pytest.mark.parametrize("rows", [",\n1,\n,1\n", "1,\n,\n,1\n", "1,\n,1\n,\n"])
def test_where_a_blank_is_zero_an_empty_row_may_be_a_round(saved, rows):
    with pytest.raises(InputError, match="may be a round in which every arm paid 0"):
        read_data(rewards=saved(f"A,B\n{rows}"), blank="zero")
    assert read_data(rewards=saved("Spring\n\nA,B\n1,\n,1\n\n"), blank="zero").table.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("comment", ["# made by script", "# n = 40", "# seed: 42 and so on"])
def test_a_comment_without_a_word_for_each_column_is_left_out(saved, comment):
    assert read_data(rewards=saved(f"{comment}\n{SPACED}")).table.shape == (3, 4)


def test_a_comment_with_a_word_for_each_column_is_a_header_only_if_it_is_no_sentence(saved):
    assert list(read_data(rewards=saved(f"# A B C control\n{SPACED}")).arm_names) == ["control", "A", "B", "C"]
    with pytest.raises(InputError, match="comment may name the columns"):
        read_data(rewards=(path := saved(f"# first column is mine\n{SPACED}")))
    assert read_data(rewards=path, header="none").arm_names[0] == "arm 0"
    assert read_data(rewards=path, header=1).arm_names[0] == "first"


def test_even_steps_that_a_program_worked_out_may_name_the_arms(saved):
    with pytest.raises(InputError, match="arms' names or the first round"):
        read_data(rewards=saved(f"0.1 0.2 0.30000000000000004 0.4\n{SPACED}"))


@pytest.mark.parametrize("again", ["# B A", "# C D"])
def test_a_commented_header_that_changes_is_refused(saved, again):
    assert read_data(rewards=saved("# A B\n0.1 0.9\n0.2 0.8\n# A B\n0.1 0.7\n")).table.shape == (3, 2)
    with pytest.raises(InputError, match="another header"):
        read_data(rewards=saved(f"# A B\n0.1 0.9\n0.2 0.8\n{again}\n0.9 0.1\n"))


@pytest.mark.parametrize("title", ["Daily CTR (%)", "CTR in %", "All values in percent"])
def test_a_title_that_says_percent_needs_a_range(saved, title):
    path = saved(f"{title}\nA,B\n0.42,0.61\n0.55,0.48\n")
    with pytest.raises(InputError, match="row 1 says percent"):
        read_data(rewards=path)
    assert read_data(rewards=path, range="0,100").table[0, 0] == pytest.approx(0.0042)


@pytest.mark.parametrize(("number_format", "is_asked"), [('0.00"%"', True), ("0.00\\%", True), ("0.00%", False)])
def test_a_format_that_only_writes_a_percent_sign_needs_a_range(tmp_path, number_format, is_asked):
    sheet = (book := openpyxl.Workbook()).active
    for row in ["A", "B"], [0.42, 0.61], [0.55, 0.48]:
        sheet.append(row)
    sheet["A2"].number_format = number_format
    book.save(path := tmp_path / "rates.xlsx")
    with pytest.raises(InputError, match="format says percent") if is_asked else nullcontext():
        assert read_data(rewards=path).table[0, 0] == 0.42


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_last_row_of_blanks_may_be_a_round(saved, delimiter):
    with pytest.raises(InputError, match="every arm paid 0"):
        read_data(rewards=saved("A,B\n1,\n,1\n1,1\n,\n".replace(",", delimiter)), blank="zero")


def test_a_header_of_numbers_that_comes_again_is_no_round(saved):
    with pytest.raises(InputError, match="row 4: the row repeats the header"):
        read_data(rewards=saved("0.1,0.2,0.5\n1,0,1\n0,0,1\n0.1,0.2,0.5\n0,1,1\n"), header=1)


@pytest.mark.parametrize("text", ["control  A  B\n1        0  0\n         1  0\n", "A B C\n1 0 0\n1  0\n"])
def test_a_blank_between_spaces_has_no_place(saved, text):
    with pytest.raises(InputError, match="row 3: the row has 2 of 3 cells"):
        read_data(rewards=saved(text), blank="zero")
    assert read_data(rewards=saved(text), blank="skip").table.tolist() == [[1, 0, 0]]


def test_pulls_that_were_not_made_are_no_zeros():
    rewards = np.random.default_rng(0).integers(2, size=40)
    pivoted = pd.DataFrame({"arm": ["A", "B", "B", "A"] * 10, "reward": rewards}).pivot(columns="arm", values="reward")
    unequal = pd.DataFrame({"A": pd.Series(rewards), "B": pd.Series(rewards[:25])})
    for table in pivoted, unequal:
        with pytest.raises(InputError, match="pulls that were not made"):
            read_data(rewards=table, blank="zero")
        assert len(read_data(rewards=table, blank="zero", rows="as-is").table) == 40


def test_rows_that_a_join_doubled_are_asked_about():
    table = pd.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["A", "B"]).assign(date=DAYS)
    with pytest.raises(InputError, match="each row occurs 2 times"):
        read_data(rewards=table.loc[table.index.repeat(2)])


def test_a_header_is_found_above_mostly_blank_cells(saved):
    data = read_data(rewards=saved(",control,B\n0,,1\n1,1,\n2,,\n3,,1\n4,,\n5,1,\n"), blank="zero")
    assert (data.arm_names, data.table.sum(axis=0).tolist()) == (["control", "B"], [2, 2])
