import openpyxl
import pandas as pd
import pytest
from regretproof.bounds import InputError
from regretproof.verification import read_data

COUNTS = "variant,visitors,conversions\nblue,2000,10\nred,1000,15\n"
TABLE = "control,B\n0.31,0.42\n0.35,0.37\n0.28,0.44\n"
LOG = "variant,converted\nA,1\nB,0\nA,0\nB,1\nB,1\n"
SHAPES = {"counts": COUNTS, "rewards": TABLE, "log": LOG}


def workbook():
    book = openpyxl.Workbook()
    for line in COUNTS.splitlines():
        book.active.append(line.split(","))
    return book


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize(
    ("caption", "message"),
    [
        ("Conversions in percent", "says percent"),
        ("CTR (per cent)", "says percent"),
        ("Taux en pourcentage", "says percent"),
        ("Clicks per 100 impressions", "says percent"),
        ("Conversions per 1000 visitors", "are scaled"),
        ("All figures in basis points", "are scaled"),
        ("# losses of each arm (lower is better)", "more must be better"),
        ("Error rate by model", "more must be better"),
        ("# converted: 0 = yes", "more must be better"),
    ],
)
def test_a_caption_that_changes_what_the_numbers_mean_is_heeded(saved, kind, caption, message):
    with pytest.raises(InputError, match=message):
        read_data(**{kind: saved(f"{caption}\n{SHAPES[kind]}")})


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("caption", ["Spring sale: 10% off", "Weight loss trial", "Significant at 95 %"])
def test_another_caption_changes_nothing(saved, kind, caption):
    captioned = read_data(**{kind: saved(f"{caption}\n{SHAPES[kind]}")})
    assert list(captioned.means) == list(read_data(**{kind: saved(SHAPES[kind])}).means)


def test_percent_in_a_title_may_speak_of_a_column_of_rates(saved):
    text = "Conversion (%) by variant\nvariant,visitors,conversions,rate\nA,2000,100,5.0\nB,1000,150,15.0\n"
    assert list(read_data(counts=saved(text)).means) == [0.05, 0.15]


def test_a_title_may_say_that_the_rounds_run_backwards(saved):
    with pytest.raises(InputError, match="one round, oldest first"):
        read_data(rewards=saved(f"Sorted newest first\n{TABLE}"))


def test_a_legend_in_the_arms_header_leaves_the_default_open(saved):
    with pytest.raises(InputError, match="may say which arm is the default"):
        read_data(counts=saved("group (1=treatment 2=control),visitors,conversions\n1,1000,150\n2,2000,200\n"))


@pytest.mark.parametrize(
    ("name", "notes", "message"), [("Losses", "Hello", "more must be better"), ("Data", "Control: red", "'Notes'")]
)
def test_a_workbooks_other_texts_are_heeded(tmp_path, name, notes, message):
    book = workbook()
    book.active.title = name
    book.create_sheet("Notes").append([notes])
    book.save(tmp_path / "data.xlsx")
    for sheet in None, name:
        with pytest.raises(InputError, match=message):
            read_data(counts=tmp_path / "data.xlsx", sheet=sheet)


DAYS = "date,variant,visitors,conversions\n2024-01-01,A,990,101\n2024-01-01,B,1001,119\n"
DAYS += "2024-01-02,A,1000,90\n2024-01-02,B,980,120\n"


@pytest.mark.parametrize("title", ["7-day rolling totals", "Trailing 28 days", "Cumulative"])
def test_windows_are_no_rounds_and_are_not_added_up(saved, title):
    assert read_data(counts=saved(DAYS)).sizes == [1990, 1981]
    with pytest.raises(InputError, match="may count the same trials again"):
        read_data(counts=saved(f"{title}\n{DAYS}"))
    with pytest.raises(InputError, match="each row must be one round"):
        read_data(rewards=saved(f"{title}\n{TABLE}"))


@pytest.mark.parametrize(("unit", "message"), [("%", "says percent"), ("thousands", "are scaled")])
def test_a_column_may_give_the_unit(saved, unit, message):
    with pytest.raises(InputError, match=message):
        read_data(counts=saved(f"variant,visitors,conversions,unit\nA,120,10,{unit}\nB,121,12,{unit}\n"))


def test_what_did_not_happen_is_no_success(saved):
    with pytest.raises(InputError, match="what did not happen"):
        read_data(counts=saved(COUNTS.replace("conversions", "non-conversions")), columns="1,2,3")


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("comment", openpyxl.comments.Comment("This is the control", ""), "comment on A3 may say"),
        ("font", openpyxl.styles.Font(strike=True), "row 3: .*struck through"),
    ],
)
def test_a_cells_comment_and_a_line_through_it_are_heeded(tmp_path, attribute, value, message):
    book = workbook()
    book.active["A2"].font = openpyxl.styles.Font(bold=True, strike=False)
    setattr(book.active["A3"], attribute, value)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(InputError, match=message):
        read_data(counts=tmp_path / "data.xlsx")


@pytest.mark.parametrize(
    ("footnote", "message"), [("red is the control", "which arm is the default"), ("(x1000)", "scaled")]
)
def test_a_footnote_that_is_skipped_as_a_blank_is_heeded(saved, footnote, message):
    with pytest.raises(InputError, match=message):
        read_data(counts=saved(f"{COUNTS}{footnote}\n"), blank="skip")


@pytest.mark.parametrize("footer", ["only showing top 20 rows", "Results truncated to 20 rows, of more", "(5000 rows)"])
def test_an_export_that_says_it_is_cut_short_is_asked_about(saved, footer):
    rows = "arm,reward\n" + "".join(f"{'AB'[row % 2]},{row % 3 % 2}\n" for row in range(20))
    with pytest.raises(InputError, match="rows may be missing"):
        read_data(log=saved(f'{rows}"{footer}"\n'))
    assert read_data(log=saved(f'{rows}"{footer}"\n'), rows="as-is").sizes == [10, 10]
    assert read_data(log=saved(f"{rows}(20 rows)\n")).sizes == [10, 10]


@pytest.mark.parametrize("metric", ["loss", "logloss", "rmse", "error"])
def test_a_metric_of_which_less_is_better_is_no_reward(metric):
    frame = pd.DataFrame({"control": [0.1, 0.3, 0.2], "B": [0.4, 0.2, 0.7], "C": [0.6, 0.1, 0.5]})
    for named in frame.add_suffix(f"_{metric}"), frame.rename_axis(columns=metric):
        with pytest.raises(InputError, match=r"more (is|must be) better"):
            read_data(rewards=named)


def test_no_change_among_signed_changes_may_mark_the_default(saved):
    with pytest.raises(InputError, match=r"'Improvement'.* may say which arm is the default"):
        read_data(counts=saved("Variant,Visitors,Conversions,Improvement\nblue,1100,165,+50%\nred,1000,100,0%\n"))


def test_a_remark_that_excludes_its_row_is_asked_about(saved):
    text = "variant,visitors,conversions,notes\ncontrol,5000,500,\nB,5100,612,new copy\nC,5050,990,{}\n"
    with pytest.raises(InputError, match=r"row 4.*may exclude the row"):
        read_data(counts=saved(text.format("Exclude - tracking broken")))
    assert len(read_data(counts=saved(text.format("both changes"))).sizes) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Live version: green\nvariant,visitors,conversions\nblue,2000,240\ngreen,1000,150\n",
        "blue = the redesign\nvariant,visitors,conversions\nblue,2000,240\ngreen,1000,150\n",
        "variant,visitors,conversions,status\nblue,2000,240,candidate\ngreen,1000,150,production\n",
    ],
)
def test_words_that_single_out_an_arm_may_mark_the_default(saved, text):
    with pytest.raises(InputError, match="may say which arm is the default"):
        read_data(counts=saved(text))
