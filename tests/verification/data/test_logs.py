import numpy as np
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data
from small_data import COUNTS, LOG, SAMPLES, log, samples_of

LOGS = {
    "clean": LOG,
    "no header": log("", "{arm},{r}"),
    "swapped": log("Reward;Arm\n", "{r},0;{arm}"),
    "a title with other delimiters": log("Test; spring, 2024\n", "{arm}\t{r},0"),
    "swapped, no header": log("", "{r} {arm}"),
    "other names": log("page,bought\n", "{arm},{r}"),
    "extra columns": log("timestamp,user_id,country,variant,converted\n", "2024-01-0{i} 10:00,9{i},NZ,{arm},{r}"),
    "an extra column with gaps": log("arm,reward,coupon\n", "{arm},{r},"),
    "lines inside a cell": log("arm,comment,reward\n", '{arm},"a, b\nc ""d""",{r}'),
    "index": log(",page,bought\n", "{i},{arm},{r}"),
    "a comment on some rows": "arm,reward,comment\nNew,1\nControl,0,2 visits\nNew,0\nControl,1\nNew,1\n",
    "numbers with gaps": LOG.replace("\n", ",\n").replace("reward,", "reward,age").replace("New,0,", "New,0,25"),
    "true and false": LOG.replace(",1", ",TRUE").replace(",0", ",False"),
    "a reward called yes": log("experiment,yes\n", "{arm},{r}"),
    "that header twice": log("experiment,yes\n", "{arm},{r}") + "experiment,yes\n",
    "a reward called true": log("TRUE,page\n", "{r},{arm}"),
    "an equal propensity": log("arm,reward,propensity\n", "{arm},{r},0.5"),
    "stray spaces": LOG.replace("New,0", " New ,0"),
    "title and totals": "Spring test\nExported:,2024\n\n" + LOG + "Total,3\n",
}


@pytest.mark.parametrize("text", LOGS.values(), ids=LOGS)
def test_a_log_as_people_save_it(saved, text):
    assert samples_of(read_data(log=saved(text))) == SAMPLES


BAD_LOGS = {
    "no reward in the last row": (LOG + "New,\n", r"row 7, column 2 \('reward'\): the cell is empty"),
    "no header, and no first reward": ("A,\nA,1\nB,0\nB,1\n", "row 1: 'A' may be a title, or an arm whose"),
    "no header, and a bad first reward": ("A,1x\nA,1\nB,0\nB,1\n", "row 1: the arm 'A' has no number"),
    "the header that pandas numbers": (log("0,1\n", "{arm},{r}"), "row 1: .*--header 1"),
    "that header above arms from 0": ("0,1\n0,0.25\n1,0.61\n0,0.35\n1,0.72\n", "row 1: .*--header 1"),
    "no arm": (LOG + ",1\n", "row 7, column 1 .*empty"),
    "null arm": (LOG + "NULL,1\n", "the arm is missing"),
    "two spellings": (LOG + "new,1\n", "'new' and 'New' may be one arm"),
    "a stray point": (LOG + "Control.,1\n", "'Control.' and 'Control' may be one arm"),
    "wide letters": (LOG + "Ｎｅｗ,1\n", "may be one arm"),
    "a hyphen for a space": ("arm,reward\nred-button,1\nRed Button,0\nB,1\nB,0\n", "may be one arm"),
    "a number in two forms": ("arm,reward\n1,1\n01,0\n2,1\n2,0\n", "may be one arm"),
    "a rare misspelling": (LOG + "Control,1\nNew,0\n" * 30 + "Contorl,1\n", "'Contorl' and 'Control' may be one arm"),
    "yes over yeses": ("page,yes\nA,yes\nB,no\nA,no\nB,yes\n", "row 1: .*--header 1 .*--header none"),
    "a number over numbers": ("page,1\n" + "A,1\nB,0\n" * 2, "row 1: .*--header 1"),
    "a column's name as an arm": ("variant,0\nA,1\nB,0\nB,1\n", "row 1: .*--header 1"),
    "percent in the name": (log("arm,converted %\n", "{arm},{r}"), "--range 0,100"),
    "unquoted decimal comma": (LOG + "New,0,5\n", "row 7, column 3.*more cells than the header"),
    "one that runs into a comment": ("arm,reward,comment\nA,0\nB,0,5\nA,1\nB,1\n", "row 3.*'0,5' may be one number"),
    "one in every row": ("arm,reward,note\n" + "A,0,5\nB,0,25\n" * 2, "'0,5' may be one number"),
    "one that runs into any column": ("arm,reward,page\nA,0\nB,0,5\nA,1\nB,1\n", "'0,5' may be one number"),
    "one before a full row's end": ("arm,reward,page\nA,0,\nB,0,5,\nA,1,x\nB,1,\n", "'0,5' may be one number"),
    "an arm like a comment": (LOG + "# 2,1\n", "row 7: '# 2' may be an arm"),
    "an unknown name for the reward": (log("arm,abandoned\n", "{arm},{r}"), "--columns ARM,REWARD"),
    "two rewards": (log("arm,clicked,converted\n", "{arm},{r},0"), "--columns ARM,REWARD"),
    "a click and a purchase": (log("arm,clicked,purchased\n", "{arm},{r},{i}.5"), "--columns ARM,REWARD"),
    "a currency's code": ("variant,revenue\nA,USD 0.50\nB,USD 0.25\nA,USD 0.00\n", "'USD 0.50' is not a finite number"),
    "an export pasted twice": (log("user_id,arm,reward\n", "9{i},{arm},{r}") * 2, "row 8: .*repeat those from row 2"),
    "losses": (log("arm,loss\n", "{arm},{r}"), "--columns ARM,REWARD"),
    "weights": (log("arm,reward,count\n", "{arm},{r},5"), "several pulls"),
    "one row for each arm": ("arm,reward\nA,0.5\nB,0.25\n", "--counts"),
    "a table": ("a,b\n0,1\n1,1\n0,0\n", "--columns ARM,REWARD"),
    "a table of control and treatment": ("Control,Treatment\n0,1\n1,1\n0,0\n", "--columns ARM,REWARD"),
    "one arm": ("arm,reward\nA,0\nA,1\n", "2 or more arms"),
    "outside [0, 1]": (LOG + "New,12.5\n", "row 7.*--range"),
}


@pytest.mark.parametrize(("text", "message"), BAD_LOGS.values(), ids=BAD_LOGS)
def test_a_bad_log_gets_its_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_data(log=saved(text))


def test_a_logs_columns_can_be_named(saved):
    path = saved(log("page,clicked,bought\n", "{arm},0,{r}"))
    assert samples_of(read_data(log=path, columns="page,bought")) == SAMPLES
    assert samples_of(read_data(log=path, columns=[1, 3])) == SAMPLES


@pytest.mark.parametrize("names", [("A", "A+", "A-"), ("1.5", "15", "-15"), ("Variant A", "Variant B", "Variant 12")])
def test_names_that_differ_in_a_sign_or_a_letter_are_different_arms(names):
    pulls = [(names[0], 1), (names[1], 0)] * 30 + [(names[2], 1)]
    assert sorted(read_data(log=[{"arm": arm, "reward": paid} for arm, paid in pulls]).arm_names) == sorted(names)


@pytest.mark.parametrize("missing", ["", "NA", "null"])
def test_an_option_says_what_a_blank_means(saved, missing):
    path = saved(f"user_id,variant,revenue\n1,old,{missing}\n2,new,20\n3,old,25\n4,new,{missing}\n5,new,50\n6,old,0\n")
    with pytest.raises(InputError, match=r"row 2, column 3.*--blank zero.*--blank skip"):
        read_data(log=path, range=(0, 100))
    zero, skip = (read_data(log=path, range=(0, 100), blank=blank) for blank in ("zero", "skip"))
    assert samples_of(zero) == {"new": [0.2, 0, 0.5], "old": [0, 0.25, 0]}
    assert samples_of(skip) == {"new": [0.2, 0.5], "old": [0.25, 0]}
    assert "2 blanks as 0" in zero.notes[1] and "rows 2, 5: a blank" in skip.notes[1]
    assert zero.arguments[-2:] == ["--blank", "zero"]


def test_skipped_blanks_may_leave_one_pull_of_each_arm(saved):
    assert samples_of(read_data(log=saved("arm,reward\na,\nb,1\na,0\nb,\n"), blank="skip")) == {"a": [0], "b": [1]}


def test_blanks_in_tables_counts_and_python_values(saved):
    assert read_data(rewards=saved("a,b\n1,\n0,1\n"), blank="skip").table.tolist() == [[0, 1]]
    assert read_data(counts=saved("arm,n,clicks\na,4,\nb,4,1\n"), blank="zero").rates.tolist() == [0, 0.25]
    assert samples_of(read_data(log={"a": [None, 1], "b": [float("nan"), 0.5]}, blank=0)) == {
        "a": [0, 1],
        "b": [0, 0.5],
    }
    with pytest.raises(InputError, match="zero"):
        read_data(log=saved(LOG), blank="fill")


def test_numbered_arms_are_in_numerical_order(saved):
    data = read_data(log=saved("10,1\n2,0\n10,0.5\n0,1\n"))
    assert list(samples_of(data).items()) == [("0", [1]), ("2", [0]), ("10", [1, 0.5])]


def test_an_open_quote_in_an_unused_column_swallows_no_rows(saved):
    rows = ["arm,reward,note", *["A,1,x", "B,0,y"] * 10_000]
    rows[15_000] = 'A,1,"open'
    with pytest.raises(InputError, match="row 15001: a cell's quotes"):
        read_data(log=saved("\n".join(rows)))


@pytest.mark.parametrize("name", ["avg_reward", "cumulative_reward"])
def test_a_running_figure_is_not_taken_for_the_reward(saved, name):
    with pytest.raises(InputError, match="--columns"):
        read_data(log=saved(f"arm,{name}\na,0.5\nb,0.6\na,0.55\nb,0.57\n"))


@pytest.mark.parametrize(
    ("shape", "text", "message"),
    [
        ("log", "arm,metric,value\na,click,1\na,buy,0\nb,click,1\nb,buy,1\n", "measure different things"),
        ("log", "variant,converted,user_id\na,0,900\na,1,100\nb,0,850\nb,1,150\n", "may count the pulls"),
        ("log", "group,churned\na,1\na,0\nb,1\nb,1\n", "--columns"),
        ("log", "arm,reward\na,0.5%\na,0.4\nb,0.7%\nb,0.8%\n", "has no %"),
        ("counts", "variant,visitors,conversions\nA,1000,100\nB,1200,150\nDifference,200,40\n", "worked out from"),
    ],
)
def test_what_may_be_no_reward_or_no_arm_is_refused(saved, shape, text, message):
    with pytest.raises(InputError, match=message):
        read_data(**{shape: saved(text)})


def test_a_logs_column_of_weights_is_asked_about(saved):
    with pytest.raises(InputError, match="may hold each pull's propensity"):
        read_data(log=saved("arm,reward,w\nA,1,2\nB,0,10\nA,0,2\nB,1,1.25\nA,1,5\n"))


@pytest.mark.parametrize("label", ["(not set)", "(blank)", "(other)", "<unknown>", "undefined", "--", "not_assigned"])
def test_a_placeholder_is_no_arm(saved, label):
    for shape, text in ("counts", f"{COUNTS}{label},20,2\n"), ("log", f"{LOG}{label},1\n{label},0\n"):
        with pytest.raises(InputError, match="the arm is missing"):
            read_data(**{shape: saved(text)})
    with pytest.raises(InputError, match="placeholder"):
        read_data(rewards=saved(f"Red,Blue,{label}\n0,1,0\n1,1,0\n"))


@pytest.mark.parametrize(("true", "false"), ["tf", "TF", "YN"])
def test_rewards_may_be_initials(saved, true, false):
    assert samples_of(read_data(log=saved(LOG.replace(",1", f",{true}").replace(",0", f",{false}")))) == SAMPLES
    with pytest.raises(InputError, match="'x' is not a finite number"):
        read_data(log=saved(LOG.replace(",1", f",{true}").replace(",0", ",x")))


@pytest.mark.parametrize("by_arm", [False, True])
@pytest.mark.parametrize("figure", ["sum", "mean"])
def test_a_reward_that_is_a_running_figure_is_asked_about(by_arm, figure):
    pulls = pd.DataFrame({"arm": ["A", "B"] * 100, "reward": np.random.default_rng(0).binomial(1, [0.2, 0.6] * 100)})
    running = pulls.groupby(pulls.arm if by_arm else lambda _: 0).reward.transform(
        lambda each: each.expanding().agg(figure)
    )
    assert read_data(log=pulls, range=(0, 200)).sizes == [100, 100]
    with pytest.raises(InputError, match="running total or average"):
        read_data(log=pulls.assign(reward=running), range=(0, 200 if figure == "sum" else 1))


@pytest.mark.parametrize(
    "names",
    [
        ("0.05", "0.1", "0.15"),
        ("-2", "-1", "1"),
        ("5%", "10%", "12.5%"),
        ("eps 0.25", "eps 0.5", "eps 10"),
        ("v0.9", "v0.10", "v1.2"),
        ("2.9.0", "2.10.0", "2.10.1"),
        tuple(f"12021000000000000{last}" for last in "123"),
    ],
)
def test_numbers_in_arms_names_are_sorted_by_size(names):
    assert read_data(log={"arm": [*names[::-1]] * 2, "reward": [0, 1] * 3}).arm_names == list(names)


def test_a_log_joined_to_itself_is_refused_and_joined_to_another_is_read(saved):
    paid = np.random.default_rng(0).integers(2, size=(2, 50))
    first, second = (
        "\ufeffarm,reward\n" + "".join(f"{'AB'[at % 2]},{r}\n" for at, r in enumerate(each)) for each in paid
    )
    assert read_data(log=saved(first + second)).sizes == [50, 50]
    with pytest.raises(InputError, match="row 53: the rows from here repeat"):
        read_data(log=saved(first + first))


@pytest.mark.parametrize("label", ["#NV", "#N/D", "#REF!", "#¡VALOR!", "$$_breakdown_null_$$", "Unspecified"])
def test_an_error_or_a_null_in_another_spelling_is_no_arm(saved, label):
    with pytest.raises(InputError, match="the arm is missing"):
        read_data(log=saved(f"arm;reward\nA;0\nB;1\n{label};0\nA;1\nB;1\n{label};1\n"))


@pytest.mark.parametrize("delimiter", ";\t|")
@pytest.mark.parametrize("header", ["variant;revenue\n", ""])
def test_an_unknown_currency_does_not_make_the_decimal_comma_a_delimiter(saved, header, delimiter):
    text = header + "A;CHF 19,90\nA;CHF 49,90\nB;CHF 19,90\nB;CHF 49,90\n" * 2
    with pytest.raises(InputError):
        read_data(log=saved(text.replace(";", delimiter)), range="0,100")
    data = read_data(log=saved(text.replace(";", delimiter).replace("CHF", "₺")), range="0,100")
    assert list(data.means) == pytest.approx([0.349, 0.349])
