import openpyxl
import pytest
from regretproof.bounds import InputError
from regretproof.verification import read_data

COUNTS = "variant,visitors,conversions\nblue,2000,10\nred,1000,15\n"
TABLE = "control,B\n0.31,0.42\n0.35,0.37\n0.28,0.44\n"
LOG = "variant,converted\nA,1\nB,0\nA,0\nB,1\nB,1\n"
SHAPES = {"counts": COUNTS, "rewards": TABLE, "log": LOG}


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
    with pytest.raises(InputError, match="oldest row must come first"):
        read_data(rewards=saved(f"Sorted newest first\n{TABLE}"))


def test_a_legend_in_the_arms_header_leaves_the_default_open(saved):
    with pytest.raises(InputError, match="may say which arm is the default"):
        read_data(counts=saved("group (1=treatment 2=control),visitors,conversions\n1,1000,150\n2,2000,200\n"))


@pytest.mark.parametrize(
    ("name", "notes", "message"), [("Losses", "Hello", "more must be better"), ("Data", "Control: red", "'Notes'")]
)
def test_a_workbooks_other_texts_are_heeded(tmp_path, name, notes, message):
    book = openpyxl.Workbook()
    book.active.title = name
    for line in COUNTS.splitlines():
        book.active.append(line.split(","))
    book.create_sheet("Notes").append([notes])
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(InputError, match=message):
        read_data(counts=tmp_path / "data.xlsx")
