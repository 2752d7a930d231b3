import datetime
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from regretproof.bounds.errors import InputError
from regretproof.cli.main import run
from regretproof.verification import read_data
from regretproof.verification.data import files, grid

COLUMNS = {"Old": [0.5, 0.25, 0.0], "New": [1.0, 0.125, 0.75]}
TABLE = [list(row) for row in zip(*COLUMNS.values(), strict=True)]
CSV = pd.DataFrame(COLUMNS).to_csv(index=False)


@pytest.mark.parametrize(
    "value",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS, index=pd.date_range("2024-01-01", periods=3)).reset_index(names="when"),
        pd.DataFrame(COLUMNS).astype("Float32").reset_index(),
        pd.DataFrame(COLUMNS).astype(object),
        pd.DataFrame(COLUMNS).to_dict(),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pd.DataFrame(COLUMNS).to_records(),
        pa.table(COLUMNS),
    ],
)
def test_tables_with_names(value):
    data = read_data(rewards=value)
    assert (data.arm_names, data.table.tolist(), data.arguments) == (["Old", "New"], TABLE, None)


@pytest.mark.parametrize("value", [TABLE, np.array(TABLE), np.array(TABLE, ">f4"), pd.DataFrame(TABLE)])
def test_tables_without_names(value):
    data = read_data(rewards=value, default_arm=1)
    assert (data.arm_names, data.table[:, ::-1].tolist()) == (["arm 1", "arm 0"], TABLE)


def test_every_column_of_an_array_is_an_arm():
    ratings = np.array([[1, 5], [2, 3], [3, 1], [6, 9]])
    assert np.array_equal(read_data(rewards=ratings, range=(0, 16)).table, ratings / 16)


def test_the_callers_array_is_left_as_it_was():
    array = np.array(TABLE)
    assert read_data(rewards=array, range=(-1, 1)).table.tolist() == ((array + 1) / 2).tolist()
    assert array.tolist() == TABLE


LOG = {"arm": ["b", "a", "b"], "reward": [1, 0, 0]}


@pytest.mark.parametrize(
    "value",
    [
        LOG,
        {"a": [0], "b": np.array([True, False])},
        list(zip(*LOG.values(), strict=True)),
        zip(*LOG.values(), strict=True),
        pd.DataFrame(LOG).astype({"arm": "category", "reward": bool}),
        pd.DataFrame(LOG).set_index("arm"),
        pd.Series(LOG["reward"], index=LOG["arm"]),
        {"page": LOG["arm"], "bought": LOG["reward"]},
    ],
)
def test_logs(value):
    data = read_data(log=value)
    assert (data.arm_names, [rewards.tolist() for rewards in data.samples]) == (["a", "b"], [[0], [1, 0]])


def test_an_arm_called_treatment_is_no_column_of_arms():
    assert read_data(log={"Control": [0, 1], "Treatment": [1, 1]}).means.tolist() == [0.5, 1]
    assert read_data(counts={"Control": (4, 1), "Variant": (2, 1)}).means.tolist() == [0.25, 0.5]


COUNTS = {"arm": ["a", "b"], "trials": [10, 20], "successes": [1, 5]}


@pytest.mark.parametrize(
    "value",
    [
        COUNTS,
        {"a": (10, 1), "b": (20, 5)},
        {"a": {"successes": 1, "trials": 10}, "b": {"trials": 20, "successes": 5}},
        [("a", 10, 1), ("b", 20, 5)],
        pd.DataFrame(COUNTS),
        pd.DataFrame(COUNTS).set_index("arm"),
        pd.DataFrame(COUNTS).set_index("arm").rename_axis(None),
    ],
)
def test_counts(value):
    data = read_data(counts=value)
    assert (data.arm_names, data.rates.tolist(), data.sizes) == (["a", "b"], [0.1, 0.25], [10, 20])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"rewards": np.zeros(3)}, "two dimensions"),
        ({"rewards": [[0, 1], [0]]}, "row 1"),
        ({"rewards": {"a": [0, 1], "b": [1]}}, "equally long"),
        ({"rewards": {"a": 0.5, "b": 0.6}}, "one value"),
        ({"rewards": 5}, "must be a path"),
        ({"rewards": pd.DataFrame({"a": [0, None], "b": [1, 1]})}, r"row 1, column 1 \('a'\): the cell is empty"),
        ({"rewards": np.ma.masked_equal([[0, 1], [0.5, 0]], 0.5)}, "row 1, column 1"),
        ({"rewards": np.array([[0, 2], [1, 0]])}, "--range"),
        ({"log": {"a": [0], "b": []}}, "'b' has no rewards"),
        ({"counts": {"a": (1, 10), "b": (5, 20)}}, "from 0 to the trials"),
        ({"counts": COUNTS, "range": (0, 5)}, "drop --range"),
        ({"counts": COUNTS, "log": LOG}, "exactly one"),
        ({"counts": COUNTS, "default_arm": "c"}, "no arm named 'c'"),
        ({"counts": {"control": (5, 1), "baseline": (5, 2)}}, "--default-arm"),
        ({"rewards": "absent.csv"}, "absent.csv cannot be read"),
    ],
)
def test_bad_values(keywords, message):
    with pytest.raises(InputError, match=message):
        read_data(**keywords)


def workbook(saved, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return saved(stream.getvalue(), "book.xlsx")


def test_a_sheet_with_a_title_dates_and_totals(saved):
    rows = [[None, datetime.date(2024, 1, day), *row] for day, row in enumerate(TABLE, 1)]
    rows = [[], ["Spring"], [None, "When", *COLUMNS], *rows, [None, "Total", "=SUM(C4:C6)", "=SUM(D4:D6)"]]
    data = read_data(rewards=workbook(saved, Data=rows))
    assert (data.arm_names, data.table.tolist()) == (["Old", "New"], TABLE)
    rows[4][3] = "#DIV/0!"
    with pytest.raises(InputError, match=r"sheet 'Data', row 5, column 4 \('New'\): '#DIV/0!'"):
        read_data(rewards=workbook(saved, Data=rows))


def test_hidden_rows_and_columns_are_asked_about(saved):
    path = workbook(saved, Data=[["Spring"], [*COLUMNS, "Draft"], *([*row, 0.5] for row in TABLE)])
    book = openpyxl.load_workbook(path)
    book["Data"].row_dimensions[1].hidden = book["Data"].column_dimensions["C"].hidden = True
    book.save(path)
    with pytest.raises(InputError, match=r"'Draft'\) is hidden"):
        read_data(rewards=path)
    assert read_data(rewards=path, columns="Old,New").table.tolist() == TABLE
    book["Data"].row_dimensions[4].hidden = True
    book.save(path)
    with pytest.raises(InputError, match="row 4: the row is hidden"):
        read_data(rewards=path, columns="Old,New")


@pytest.mark.parametrize("last", [["=A2/2", "=B2/2"], [0.5, "=B2/2"]])
@pytest.mark.parametrize("blank", [None, "zero"])
def test_a_formula_without_a_saved_value_is_no_blank(saved, last, blank):
    with pytest.raises(InputError, match="row 5: a formula has no saved value"):
        read_data(rewards=workbook(saved, Data=[list(COLUMNS), *TABLE, last]), blank=blank)


def test_one_of_several_sheets_must_be_chosen(saved):
    path = workbook(saved, May=[["a", "b"], [0, 0]], June=[list(COLUMNS), *TABLE])
    with pytest.raises(InputError, match=r"'May', 'June'.*--sheet"):
        read_data(rewards=path)
    assert read_data(rewards=path, sheet="June").table.tolist() == TABLE
    assert (
        read_data(rewards=workbook(saved, About=[["Spring test"]], June=[list(COLUMNS), *TABLE])).table.tolist()
        == TABLE
    )


def test_a_sheets_numbers_need_no_decimal_mark_but_its_texts_do(saved):
    numbers, texts = [["a", "b"], [1.125, 7], [2.375, 3]], [["a", "b"], ["1.125", 7], ["2.375", 3]]
    assert read_data(rewards=workbook(saved, Data=numbers), range=(0, 4096)).table[0, 0] == 1.125 / 4096
    with pytest.raises(InputError, match="--decimal"):
        read_data(rewards=workbook(saved, Data=texts), range=(0, 4096))


def test_a_damaged_workbook_is_bad_input(saved):
    whole = zipfile.ZipFile(workbook(saved, Data=[list(COLUMNS), *TABLE]))
    for damaged in "xl/workbook.xml", "xl/worksheets/sheet2.xml":
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            for name in whole.namelist():
                archive.writestr(name, whole.read(name).replace(b"<", b"<<") if name == damaged else whole.read(name))
        assert run(["simulate", "ucb", "--rewards", str(saved(stream.getvalue(), "damaged.xlsx"))]) == 2


def test_a_panic_in_the_workbook_library_is_bad_input(saved, monkeypatch):
    class PanicException(BaseException):
        pass

    class Workbook:
        def from_path(path):
            raise PanicException("index out of bounds")

    monkeypatch.setattr("python_calamine.CalamineWorkbook", Workbook)
    assert run(["simulate", "ucb", "--rewards", str(workbook(saved, Data=TABLE))]) == 2


def test_npy_parquet_and_gzip(tmp_path, saved):
    np.save(tmp_path / "t.npy", TABLE)
    pd.DataFrame(COLUMNS, index=[5, 0, 1]).to_parquet(tmp_path / "t.parquet")
    for path in tmp_path / "t.npy", tmp_path / "t.parquet", saved(gzip.compress(CSV.encode()), "t.csv.gz"):
        assert read_data(rewards=path).table.tolist() == TABLE


def test_pickles_are_not_loaded(tmp_path):
    np.save(tmp_path / "t.npy", np.array(TABLE, object))
    with pytest.raises(InputError, match="pickled objects are never loaded"):
        read_data(rewards=tmp_path / "t.npy")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_gets_a_message(saved, encoding):
    with pytest.raises(InputError, match="not UTF-8"):
        read_data(rewards=saved(CSV.replace("New", "Café").encode(encoding)))


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.npy", "t.parquet", "t.csv.gz", "t.json"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(InputError, match=name):
        read_data(rewards=saved(CSV, name))


def test_limits(saved, monkeypatch):
    with pytest.raises(InputError, match="limit"):
        read_data(rewards=np.broadcast_to(0.0, (grid.MOST_CELLS, 2)))
    with pytest.raises(InputError, match="a line of over"):
        read_data(rewards=saved("0," * 2**22))
    monkeypatch.setattr(files, "MOST_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match=r"unpacked.*limit"):
        read_data(rewards=workbook(saved, Data=TABLE))
    monkeypatch.setattr(files, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read_data(rewards=saved(CSV))


def test_the_fingerprint_follows_the_content_and_not_the_form(saved):
    same = {read_data(rewards=value).fingerprint for value in (COLUMNS, saved(CSV.replace(",", ";")))}
    changes = [{"rewards": {**COLUMNS, "New": [1, 0.125, 0.5]}}, {"rewards": TABLE}, {"log": COLUMNS}]
    changes += [{"rewards": COLUMNS, "default_arm": "New"}, {"rewards": COLUMNS, "range": (0, 2)}]
    assert len(same) == 1
    assert len(same | {read_data(**change).fingerprint for change in changes}) == 1 + len(changes)


@pytest.mark.parametrize("levels", [["variant", "day"], ["day", "variant"]])
def test_a_merged_label_belongs_to_each_of_its_rows(tmp_path, levels):
    columns = {
        "day": [1, 2, 1, 2],
        "variant": list("AABB"),
        "visitors": [110, 100, 120, 105],
        "clicks": [9, 12, 20, 25],
    }
    pd.DataFrame(columns).groupby(levels).sum().to_excel(file := tmp_path / "grouped.xlsx")
    data = read_data(counts=file)
    assert (data.sizes, data.means.tolist()) == ([210, 225], [0.1, 0.2])


def test_a_merged_count_is_not_repeated(saved):
    rows = [["variant", "visitors", "clicks"], ["A", 2000, 90], ["B", None, 120]]
    book = openpyxl.load_workbook(file := workbook(saved, counts=rows))
    book["counts"].merge_cells("B2:B3")
    book.save(file)
    with pytest.raises(InputError, match=r"row 3.*empty"):
        read_data(counts=file)


@pytest.mark.parametrize("save", ["to_csv", "to_excel"])
def test_a_header_of_two_levels_is_read(tmp_path, save):
    log = pd.DataFrame({"variant": np.repeat(["A", "B"], [40, 60]), "converted": np.arange(100) % 4 == 0})
    by_agg = log.groupby("variant").agg({"converted": ["size", "sum", "mean"]})
    for summary in by_agg, log.pivot_table("converted", "variant", aggfunc=["sum", "count"]):
        getattr(summary, save)(file := tmp_path / {"to_csv": "summary.csv", "to_excel": "summary.xlsx"}[save])
        data = read_data(counts=file)
        assert (data.arm_names, data.sizes, data.means.tolist()) == (["A", "B"], [40, 60], [0.25, 0.25])


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("arms", [["A", "B"], ["control", "treatment"], ["old_page", "new_page"]])
def test_a_frame_is_read_as_pandas_prints_it(saved, arms, index):
    log = pd.DataFrame({"user_id": 10_000 + 7 * np.arange(12), "variant": arms * 6, "converted": [0, 1, 0] * 4})
    data = read_data(log=saved(log.to_string(index=index)))
    assert (sorted(data.arm_names), data.sizes, data.means.tolist()) == (sorted(arms), [6, 6], [1 / 3, 1 / 3])


def test_a_comment_that_excludes_a_row_is_asked_about(saved):
    rows = [["variant", "visitors", "clicks"], ["A", 2000, 90], ["B", 2100, 120], ["C", 2050, 110]]
    book = openpyxl.load_workbook(file := workbook(saved, counts=rows))
    book["counts"]["C3"].comment = openpyxl.comments.Comment("exclude", "")
    book.save(file)
    with pytest.raises(InputError, match="comment on C3 says 'exclude'"):
        read_data(counts=file)
