from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data
from small_data import COUNTS


def test_a_column_of_rates_is_refused_even_by_name(saved):
    with pytest.raises(InputError, match="rates, not counts"):
        read_data(counts=saved("arm,visitors,conversions (%)\nOld,900,5\nNew,800,7\n"), columns="1,2,3")


ALL_COUNTS = {
    "clean": COUNTS,
    "no header": COUNTS.partition("\n")[2],
    "swapped": "Conversions,Visitors,Variant\n1250,12500,Old\n96,800,New\n",
    "with a rate": "Page,Assigned,Bought,Rate\nOld,12500,1250,10%\nNew,800,96,12%\n",
    "commas in thousands": 'arm,n,voted\nOld,"12,500","1,250"\nNew,800,96\n',
    "points in thousands": "arm;n;clicks\nOld;12.500;1.250\nNew;800;96\n",
    "spaces in thousands": "arm\tn\tclicks\nOld\t12 500\t1 250\nNew\t800\t96\n",
    "floats": COUNTS.replace("0,", "0.0,"),
    "index": ",arm,trials,successes\n0,Old,12500,1250\n1,New,800,96\n",
    "totals": COUNTS + "Total,13300,1346\n",
    "unlabelled totals": COUNTS + ",13300,1346\n",
    "totals first": COUNTS.replace("Old", "All,13300,1346\nOld"),
    "a p-value": "arm,users,converted users,p-value\nOld,12500,1250,\nNew,800,96,0.069\n",
    "pandas' aggregates": COUNTS.replace("trials,successes", "count,sum"),
    "SQL's aggregates": COUNTS.replace("trials,successes", "COUNT(*),SUM(converted)"),
    "a pivot table's": COUNTS.replace("trials,successes", "Count of user_id,Sum of converted"),
    "an id beside the name": "variation_id,variation_name,users,orders\n7,Old,12500,1250\n9,New,800,96\n",
    "numbers of": COUNTS.replace("trials,successes", "No. visitors,no of clicks"),
    "a comment": COUNTS.replace("New", "# from 2024, week 3\nNew"),
    "successes called yes": COUNTS.replace("trials,successes", "n,yes"),
    "by day, one without visitors": "date,arm,visitors,orders\n"
    + "2025-05-01,Old,500,50\n2025-05-01,New,0,0\n2025-05-02,Old,12000,1200\n2025-05-02,New,800,96\n",
    "by week": "arm,week,n,clicks\nOld,1,12000,1200\nOld,2,500,50\nNew,1,300,34\nNew,2,500,62\n",
    "source": COUNTS + "Source: the shop\n",
}


@pytest.mark.parametrize("text", ALL_COUNTS.values(), ids=ALL_COUNTS)
def test_counts_as_people_save_them(saved, text):
    data = read_data(counts=saved(text), repeats="add" if text.count("New") > 1 else None)
    assert (data.arm_names, data.sizes, data.rates.tolist()) == (["Old", "New"], [12500, 800], [0.1, 0.12])


BAD_COUNTS = {
    "more successes than trials": (COUNTS + "Bold,5,6\n", "row 4, column 3 .*from 0 to the trials"),
    "no header, and no first numbers": ("Old,,\nNew,10,1\nBold,20,3\n", "row 1: 'Old' may be a title"),
    "no trials": (COUNTS + "Bold,0,0\n", "1 or more"),
    "rates as successes": ("arm,trials,successes\nOld,100,0.1\nNew,100,0.2\n", "whole number"),
    "a rate in percent": ("arm,visitors,conversion rate\nOld,900,5\nNew,800,7\n", "--columns ARM,TRIALS,SUCCESSES"),
    "successes in percent": ("arm,visitors,conversions (%)\nOld,900,5\nNew,800,7\n", "counts and not rates"),
    "successes per thousand": ("arm,visitors,clicks ‰\nOld,900,5\nNew,800,7\n", "counts and not rates"),
    "successes in money": ("arm,visitors,orders ($)\nOld,900,500\nNew,800,700\n", "--columns"),
    "cells in percent": ("arm,trials,successes\nOld,900,100%\nNew,800,0%\n", "rates, not counts"),
    "a day twice": ("day,arm,n,clicks\n1,A,9,1\n1,B,9,2\n1,A,9,1\n2,B,7,1\n", "row 4.*'A' occurs again"),
    "subtotals": ("arm,os,n,clicks\nA,x,5,1\nA,y,4,1\nA,All,8,2\nB,x,7,1\nB,y,1,0\n", "'All' may mark subtotals"),
    "a split that changed with the rate": (
        "day,arm,n,clicks\n1,A,9000,900\n1,B,1000,100\n2,A,5000,1500\n2,B,5000,1500\n",
        "Simpson's paradox",
    ),
    "subtotals with no day": ("day,arm,n,clicks\n1,A,5,1\n1,B,7,1\n,A,6,1\n,B,7,1\n", "row 4: '' may mark subtotals"),
    "running totals": (
        "day,arm,n,clicks\n1,A,10,1\n1,B,12,2\n2,A,21,1\n2,B,25,3\n3,A,33,4\n3,B,36,5\n",
        "running totals",
    ),
    "running totals of the successes alone": (
        "day,arm,n,clicks\n"
        + "".join(f"{day},{arm},{900 - 7 * day},{20 * day}\n" for day in range(1, 7) for arm in "AB"),
        "running totals",
    ),
    "two tables": (
        COUNTS + "\n" + COUNTS.replace("Old", "Red").replace("New,8", "Tan,9").replace("125", "17"),
        "two exp",
    ),
    "an average under another name": (COUNTS + "Keskiarvo,6650,673\n", "is the average of the others"),
    "a calculation below the table": (COUNTS + "\nProjected,50000,6500\n", "row 5: 'Projected' stands apart"),
    "revenue": ("arm,visitors,revenue\nOld,900,500\nNew,800,700\n", "--columns ARM,TRIALS,SUCCESSES"),
    "trials and failures": ("arm,trials,failures\nOld,100,90\nNew,100,80\n", "--columns ARM,TRIALS,SUCCESSES"),
    **{
        name: (COUNTS.replace("successes", name), "--columns ARM,TRIALS,SUCCESSES")
        for name in ("no conversion", "no_click", "noResponse", "no.purchases", "!converted")
    },
    "arms like comments": (COUNTS + "# 1,1000,100\n", "row 4: '# 1' may be an arm"),
    "only such arms": ("arm,n,clicks\n# 1,1000,100\n# 2,1000,150\n", "'# 1' may be an arm"),
    "such arms and no header": ("# 1,1000,100\nA,9,1\nB,9,2\n", "row 1: '# 1' may be an arm"),
    "unquoted thousands": ("arm,n,clicks,notes\nA,12,005,120\nB,800,96\n", "may be one number"),
    "unquoted thousands in a short row": (COUNTS + "Bold,1,000\n", "'1,000' may be one number"),
    "a title that scales the numbers": ("Visitors (in thousands)\n" + COUNTS, "row 1: .*scaled"),
    "a footnote that does": (COUNTS + "\nNote: figures in '000\n", "row 5: .*scaled"),
    "two kinds of success": ("arm,views,clicks,orders\nOld,100,9,1\nNew,100,8,2\n", "--columns"),
    "an arm twice": (COUNTS + "Old,5,1\n", "row 4.*'Old' occurs again"),
    "no numbers in the last row": (COUNTS + "Bold,,\n", "row 4, column 2 .*empty"),
    "a sum under another name": (COUNTS + "Összesen,13300,1346\n", "the sum of the others"),
    "a subtotal below its rows": (COUNTS + "Bold,700,80\nTreated,1500,176\n", "row 5.*the 2 rows above"),
    "a subtotal above its rows": (COUNTS + "Buttons,1500,176\nRed,700,80\nBlue,800,96\n", "row 4.*the 2 rows below"),
    "a total that is no sum": (COUNTS + "Total,13000,1346\n", "not the sum"),
    "thousands or fractions": ("arm;n;clicks\nOld;12.000;1.000\nNew;800;96\n", "--decimal"),
}


@pytest.mark.parametrize(("text", "message"), BAD_COUNTS.values(), ids=BAD_COUNTS)
def test_bad_counts_get_their_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_data(counts=saved(text))


def test_the_turnout_example_has_the_published_rates():
    data = read_data(counts=Path(__file__).parents[3] / "examples" / "turnout.csv")
    assert data.arm_names == ["Control", "Civic Duty", "Hawthorne", "Neighbors"]
    assert (100 * data.means).round(1).tolist() == [29.7, 31.5, 32.2, 37.8]


def test_rows_that_may_count_the_same_trials_are_added_up_only_when_told(saved):
    file = saved(
        "variant,metric,visitors,conversions\nA,click,1000,300\nB,click,1000,350\nA,buy,1000,20\nB,buy,1000,10\n"
    )
    with pytest.raises(InputError, match="may count the same trials again"):
        read_data(counts=file)
    assert read_data(counts=file, repeats="add").means == pytest.approx([0.16, 0.18])


@pytest.mark.parametrize(
    ("text", "rates"),
    [
        ("treated,visitors,conversions\n1,100,10\n0,100,20\n", {"1": 0.1, "0": 0.2}),
        ("1,100,10\n2,100,20\n3,100,40\n", {"1": 0.1, "2": 0.2, "3": 0.4}),
        ("day,price,visitors,orders\n1,10,60,6\n1,15,60,12\n2,10,40,4\n2,15,40,8\n", {"10": 0.1, "15": 0.2}),
        (
            "date,ad_id,views,clicks\n2024-01-01,17,60,6\n2024-01-01,42,60,12\n2024-01-02,17,40,4\n2024-01-02,42,40,8\n",
            {"17": 0.1, "42": 0.2},
        ),
        ("creative,views,clicks,spend\nred,100,10,7\nblue,100,20,9\n", {"red": 0.1, "blue": 0.2}),
    ],
)
def test_numbers_name_the_arms_where_no_other_column_can(saved, text, rates):
    data = read_data(counts=saved(text), repeats="add")
    assert dict(zip(data.arm_names, data.rates, strict=True)) == pytest.approx(rates)


@pytest.mark.parametrize("column", ["day", "cluster_id", "segment"])
@pytest.mark.parametrize("columns", [None, "arm,users,orders"])
def test_an_arms_rows_are_added_up_only_when_asked(saved, column, columns):
    file = saved(f"arm,{column},users,orders\nA,1,100,10\nA,2,200,20\nB,1,100,12\nB,2,200,24\n")
    with pytest.raises(InputError, match="give --repeats add"):
        read_data(counts=file, columns=columns)


@pytest.mark.parametrize("seed", range(5))
def test_days_are_told_from_running_totals_in_any_order(seed):
    rng = np.random.default_rng(seed)
    users = rng.poisson(1000, (14, 2))
    daily = np.array([users, rng.binomial(users, 0.1)])
    order = rng.permutation(28)

    def shuffled(counts):
        columns = {"day": np.repeat(range(14), 2), "arm": ["A", "B"] * 14}
        return pd.DataFrame(columns | {"users": counts[0].ravel(), "orders": counts[1].ravel()}).iloc[order]

    assert read_data(counts=shuffled(daily).reset_index(drop=True), default_arm="A").sizes == users.sum(axis=0).tolist()
    totals = daily.cumsum(axis=1)
    totals[1, 7, 0] = totals[1, 6, 0] - 1
    with pytest.raises(InputError, match="running totals"):
        read_data(counts=shuffled(totals).reset_index(drop=True))


def test_a_day_without_visitors_is_added_up(saved):
    file = saved("day,arm,visitors,orders\n1,old,100,10\n1,new,0,0\n2,old,120,11\n2,new,90,14\n")
    assert read_data(counts=file).sizes == [220, 90]


def test_an_arms_total_is_not_added_to_its_days(saved):
    rows = "".join(
        f"{day},{arm},{n},{n // 10}\n" for day, n in [("Jan 1", 10), ("Jan 2", 20), ("Jan 1 - 2", 30)] for arm in "AB"
    )
    with pytest.raises(InputError, match="sum of its others"):
        read_data(counts=saved("date,arm,users,orders\n" + rows), repeats="add")


@pytest.mark.parametrize(
    "names", ["failures,successes", "losses,wins", "no,yes", "False,True", "not converted,converted", "no_click,clicks"]
)
def test_failures_may_stand_in_place_of_trials(saved, names):
    path = saved(f"arm,{names}\nA,900,100\nB,50,150\n")
    for columns in None, "1,2,3", "1,3,2":
        data = read_data(counts=path, columns=columns)
        assert (data.sizes, data.rates.tolist()) == ([1000, 200], [0.1, 0.75])


@pytest.mark.parametrize(
    "text",
    [
        "arm,0,1\nA,900,100\nB,850,150\n",
        "arm,died,survived\nA,900,100\nB,850,150\n",
        "arm,notifications,clicks\nA,900,100\nB,850,150\n",
        "arm,failed,clicks\nA,900,100\nB,850,150\n",
        "arm,wins,draws,losses\nA,5,3,2\nB,4,1,5\n",
    ],
)
def test_columns_that_may_not_be_failures_and_successes_are_asked_about(saved, text):
    with pytest.raises(InputError, match="name the two columns failures and successes"):
        read_data(counts=saved(text))


@pytest.mark.parametrize("names", [("Save 10% today", "Bundle"), ("0%", "10%")])
def test_a_percentage_may_name_an_arm(saved, names):
    text = f"offer,visitors,conversions,cr\n{names[0]},1000,150,15%\n{names[1]},2000,200,10%\n"
    assert read_data(counts=saved(text)).arm_names == list(names)


@pytest.mark.parametrize(
    "text",
    [
        "discount_pct,visitors,conversions\n10,1000,150\n0,2000,200\n",
        "discount,result,visitors,conversions\n0%,Loser,100,2\n10%,Winner,200,20\n",
        "price,result,visitors,conversions\n9.99,Loser,100,2\n4.99,Winner,200,20\n",
    ],
)
def test_no_column_before_the_trials_is_left_out_while_the_arm_is_a_guess(saved, text):
    with pytest.raises(InputError, match="--columns ARM,TRIALS,SUCCESSES"):
        read_data(counts=saved(text))


@pytest.mark.parametrize("days", [range(1, 5), range(1, 8), range(7, 0, -1)])
def test_running_trials_beside_daily_successes_are_not_added_up(saved, days):
    rows = (f"2024-01-0{day},{arm},{1000 * day},{100 + day * 7 % 5}\n" for day in days for arm in "AB")
    with pytest.raises(InputError, match="running totals"):
        read_data(counts=saved("date,variant,visitors,conversions\n" + "".join(rows)))


def test_a_first_row_of_1_and_0_may_head_a_crosstab(saved):
    path = saved("page,1,0\nold,979,121\nnew,850,150\n")
    with pytest.raises(InputError, match="head a crosstab"):
        read_data(counts=path)
    assert list(read_data(counts=path, header="none").sizes) == [979, 1, 850]


def test_a_column_that_names_one_arm_may_name_the_default(saved):
    with pytest.raises(InputError, match="may say which arm is the default"):
        read_data(counts=saved("variant,visitors,conversions,compared_to\nBlue,1000,150,Red\nRed,1100,121,\n"))


def test_a_day_cannot_hide_behind_another_spelling(saved):
    rows = (f"{day},{arm},1000,100\n" for day in ("2024-03-05", "2024-03-06", "3/6/2024") for arm in "AB")
    with pytest.raises(InputError, match="write the dates one way"):
        read_data(counts=saved("date,variant,visitors,conversions\n" + "".join(rows)), repeats="add")


def test_a_row_that_counts_the_others_is_asked_about(saved):
    with pytest.raises(InputError, match="number of the other rows"):
        read_data(counts=saved("variant,users,conversions\nA,2000,200\nB,2500,300\nAnzahl,2,2\n"))


@pytest.mark.parametrize("names", ["users_not_converted,users_converted", "Did not buy,Bought", "bounced,converted"])
def test_a_column_that_may_count_failures_is_not_taken_for_the_trials(saved, names):
    with pytest.raises(InputError, match="may count the failures"):
        read_data(counts=saved(f"variant,{names}\nA,1760,240\nB,1530,270\n"), columns="1,2,3")


def test_a_table_that_a_sql_client_drew_is_read(saved):
    line = "+---------+----------+-------------+\n"
    rows = "| A       |     2000 |         240 |\n| B       |     1000 |         150 |\n"
    text = f"{line}| variant | visitors | conversions |\n{line}{rows}{line}2 rows in set (0.00 sec)\n"
    assert list(read_data(counts=saved(text)).means) == [0.12, 0.15]


@pytest.mark.parametrize(
    "header",
    ["Visitors in 000s\narm,n,k", "Besucher in Tausend\narm,n,k", "arm,Visitors x1000,k", "arm,Visitors (K),k"],
)
def test_counts_in_thousands_are_refused(saved, header):
    with pytest.raises(InputError, match="multiply"):
        read_data(counts=saved(f"{header}\nA,200,24\nB,100,15\n"), columns="1,2,3")


@pytest.mark.parametrize(
    ("name", "rates"), [("conversion rate", ("12%", "15%")), ("CVR", (0.12, 0.149)), ("Conv. rate", (12.0, 14.9))]
)
def test_counts_that_their_own_rate_contradicts_are_asked_about(saved, name, rates):
    def counts(successes):
        return saved(f"variant,visitors,conversions,{name}\nA,2000,240,{rates[0]}\nB,1000,{successes},{rates[1]}\n")

    assert read_data(counts=counts(149)).means.tolist() == [0.12, 0.149]
    with pytest.raises(InputError, match=r"row 3, .* the counts give 41\.90%"):
        read_data(counts=counts(419))
    assert read_data(counts=counts(419), columns="variant,visitors,conversions").means[1] == 0.419


@pytest.mark.parametrize("amount", ["$240", "€240", "240 £"])
def test_money_is_no_count(saved, amount):
    with pytest.raises(InputError, match="money, not counts"):
        read_data(counts=saved(f"variant,visitors,purchases\nControl,2000,{amount}\nB,2000,{amount}\n"))


@pytest.mark.parametrize("header", ["Variante,Besucher,Conversions", "arm,len,converted", "group,users,purchasers"])
def test_counts_are_read_under_other_usual_headers(saved, header):
    assert read_data(counts=saved(f"{header}\nA,2000,240\nB,1000,150\n")).means.tolist() == [0.12, 0.15]


def test_snapshots_are_not_added_up_unasked(saved):
    rows = "2024-01-01,A,1990,201\n2024-01-01,B,1001,119\n2024-01-02,A,2000,200\n2024-01-02,B,1000,120\n"
    with pytest.raises(InputError, match="running totals"):
        read_data(counts=saved(f"snapshot_date,variant,visitors,conversions\n{rows}"))
    assert read_data(counts=saved(f"date,variant,visitors,conversions\n{rows}")).sizes == [3990, 2001]


@pytest.mark.parametrize("columns", [None, "1,2,3"])
@pytest.mark.parametrize(
    "text", ["metric,control,B\nvisitors,2000,1000\nconversions,200,150\n", "converted,A,B\n0,1800,850\n1,200,150\n"]
)
def test_transposed_counts_are_named_so(saved, text, columns):
    with pytest.raises(InputError, match="transpose them"):
        read_data(counts=saved(text), columns=columns)


@pytest.mark.parametrize("mark", ["*", "**", "__"])
@pytest.mark.parametrize("winner", range(3))
def test_a_row_in_bold_is_an_arm(saved, mark, winner):
    rows = [["A", "1000", "100"], ["B", "1100", "132"], ["C", "1200", "180"]]
    rows[winner] = [f"{mark}{cell}{mark}" for cell in rows[winner]]
    table = [["variant", "users", "conversions"], ["---"] * 3, *rows]
    markdown = "".join(f"| {' | '.join(row)} |\n" for row in table)
    assert read_data(counts=saved(markdown)).sizes == [1000, 1100, 1200]


def test_a_row_with_stars_around_its_numbers_is_no_footnote(saved):
    with pytest.raises(InputError, match="row 4"):
        read_data(counts=saved(COUNTS + "*C*,*1200*,*180*\n"))


@pytest.mark.parametrize(("no", "yes"), [("Non", "Oui"), ("Nein", "Ja"), ("Não", "Sim"), ("否", "是")])
def test_yes_and_no_in_other_languages(saved, no, yes):
    assert read_data(counts=saved(f"is_control,visitors,conversions\n{no},1000,120\n{yes},1000,100\n")).means[0] == 0.1
    assert read_data(counts=saved(f"arm,{no},{yes}\nA,900,100\nB,80,20\n"), columns="1,2,3").sizes == [1000, 100]
    assert list(read_data(log=saved(f"arm,reward\nA,{no}\nB,{yes}\nA,{yes}\nB,{yes}\n")).means) == [0.5, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("is_control,visitors,conversions\nEi,1000,120\nKyllä,1000,100\n", "may say which arm is the default"),
        ("      0   1\n  A 900 100\n  B 880 120\n", "may be a header, as R prints it"),
        ("arm,n,clicks\nblue,1000,120\ngreen,1000,100\nAll comparisons are against green\n", "may make 'green'"),
    ],
)
def test_what_the_data_says_is_not_skipped_as_a_blank(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_data(counts=saved(text), blank="skip")


def test_a_control_that_has_only_blanks_leaves_the_default_open(saved):
    path = saved("variant,visitors,conversions\ncontrol,1000,\nb,1000,120\nc,1000,130\n")
    with pytest.raises(InputError, match=r"'control', which has only blanks.*--default-arm"):
        read_data(counts=path, blank="skip")


def test_a_named_column_of_rejections_is_not_taken_for_the_trials(saved):
    with pytest.raises(InputError, match="may count the failures"):
        read_data(counts=saved("variant,rejected,accepted\nA,900,100\nB,850,150\n"), columns="1,2,3")


@pytest.mark.parametrize("outcomes", [[0, 1], [False, True], ["no", "yes"]], ids=str)
def test_a_row_for_each_arm_and_outcome_is_read(saved, outcomes):
    sizes = [900, 100, 1700, 300, 50]
    arms = np.repeat(["control", "control", "B", "B", "C"], sizes)
    log = pd.DataFrame({"variant": arms, "converted": np.repeat((outcomes * 3)[:5], sizes)})
    grouped = log.groupby(list(log)).size().reset_index(name="n")
    for counts in log.value_counts(), grouped, saved(grouped.to_csv()):
        data = read_data(counts=counts)
        found = dict(zip(data.arm_names, zip(data.sizes, data.means, strict=True), strict=True))
        assert found == {"control": (1000, 0.1), "B": (2000, 0.15), "C": (50, 0)}


def test_outcomes_sorted_by_their_counts_leave_the_default_open(saved):
    with pytest.raises(InputError, match="falling counts"):
        read_data(counts=saved("variant,converted,n\nred,0,990\nblue,0,900\nblue,1,100\nred,1,10\n"))


def test_an_arm_and_its_abbreviation_may_be_one():
    with pytest.raises(InputError, match="'ctrl' and 'control' may be one arm"):
        read_data(counts={"control": (300, 30), "ctrl": (300, 31), "B": (600, 70)})


@pytest.mark.parametrize("weeks", [(4, 8, 12), (1, 2, 3)])
def test_one_cohort_at_several_follow_ups_is_added_only_when_told(saved, weeks):
    rows = "{0},placebo,200,40\n{0},drug,200,60\n{1},placebo,190,47\n{1},drug,191,76\n"
    rows += "{2},placebo,181,52\n{2},drug,178,85"
    file = saved("week,arm,n,successes\n" + rows.format(*weeks))
    with pytest.raises(InputError, match="follow-ups"):
        read_data(counts=file)
    assert read_data(counts=file, repeats="add").sizes == [571, 569]


def test_a_table_in_a_drawn_box_is_read(saved):
    lines = ["┌─────┬────────┬───────────┐", "│ arm │ trials │ successes │", "├─────┼────────┼───────────┤"]
    lines += ["│ A   │ 200    │ 20        │", "│ B   │ 300    │ 60        │", "└─────┴────────┴───────────┘"]
    data = read_data(counts=saved("\n".join(lines)))
    assert (data.arm_names, data.means.tolist()) == (["A", "B"], [0.1, 0.2])


def test_arms_with_equal_rates_are_no_groups(saved):
    rows = "A,50,5,10%\nB,40,4,10%\nC,30,0,0%\nD,20,0,0%\n"
    assert read_data(counts=saved("variant,visitors,conversions,conversion rate\n" + rows)).sizes == [50, 40, 30, 20]
