import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data


@pytest.mark.parametrize(
    ("shape", "text", "default"),
    [
        ("log", "user_id,is_control,converted\n1,False,1\n2,True,0\n3,False,1\n4,True,1\n", "True"),
        ("log", "holdout,converted\n0,1\n1,0\n0,1\n1,1\n", "1"),
        ("counts", "is_control,visitors,conversions\nFALSE,1000,150\nTRUE,1000,500\n", "TRUE"),
        ("counts", "treated,visitors,conversions\n1,1000,150\n0,1000,500\n", "0"),
        ("counts", "treatment,visitors,conversions\n1,1000,150\n0,1000,500\n", "0"),
    ],
)
def test_a_flag_that_is_the_arm_marks_the_default(saved, shape, text, default):
    data = read_data(**{shape: saved(text)})
    assert (data.arm_names[0], data.means[0]) == (default, 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cell,version,converted\ncontrol,a1,0\nnew,a1,1\ncontrol,b2,1\nnew,b2,1\n", "marks a control"),
        ("version,is_control,converted\n3.1,0,0\n3.1,1,1\n3.2,0,1\n3.2,1,1\n", "marks a control"),
        ("trt,condition,outcome\ndrug,mild,0\nplacebo,mild,1\ndrug,bad,1\n", "which column is the arm"),
        ("arm,value,rew\nA,0.1,0\nB,0.4,1\nA,0.2,1\nB,0.3,1\n", "may be meant in place of"),
        ('arm,reward,probs\n0,0,"[0.9, 0.1]"\n1,1,"[0.9, 0.1]"\n0,1,"[0.2, 0.8]"\n', "propensity"),
        ("arm,reward,traffic_pct\nA,0,80\nB,1,20\nA,1,30\nB,1,70\n", "propensity"),
        ("experiment,variant,converted\ne1,A,0\ne1,B,1\ne2,A,1\ne2,B,1\n", "measure different things"),
    ],
)
def test_a_log_is_asked_about_if_a_column_left_out_could_change_its_meaning(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_data(log=saved(text))


@pytest.mark.parametrize(
    ("shape", "text"),
    [
        ("counts", "date,visitors,orders\n2024-01-01,100,10\n2024-01-02,100,20\n"),
        ("counts", "visitors,orders,treated\n100,10,1\n100,20,0\n"),
        ("counts", "price,dose,visitors,orders\n5,1,100,10\n7,2,100,20\n"),
        ("counts", "country,ad_id,views,clicks\nNZ,17,60,6\nNZ,42,60,12\nUK,17,40,4\nUK,42,40,8\n"),
        ("log", "country,ad_id,clicked\nNZ,17,0\nNZ,42,1\nUK,17,0\nUK,42,1\n"),
        ("log", "country,ad_id,bought\nNZ,17,0\nNZ,42,1\nUK,17,0\nUK,42,1\n"),
    ],
)
def test_the_arms_column_is_asked_for_unless_just_one_can_be_it(saved, shape, text):
    with pytest.raises(InputError, match="give --columns ARM,"):
        read_data(**{shape: saved(text)})


@pytest.mark.parametrize(
    ("name", "no", "yes"),
    [
        ("is_control", "false", "true"),
        ("Baseline", "0", "1"),
        ("is_treatment", "1", "0"),
        ("role", "test", "control"),
        ("label", "Variant", "Original"),
    ],
)
def test_a_column_marks_the_default(saved, name, no, yes):
    counts = f"variant,{name},visitors,conversions\nblue,{no},1000,150\ngreen,{yes},1000,100\n"
    pulls = f"variant,{name},converted\n" + f"blue,{no},1\ngreen,{yes},0\n" * 2
    for shape, text in ("counts", counts), ("log", pulls):
        data = read_data(**{shape: saved(text)})
        assert data.arm_names == ["green", "blue"]
        assert f"by column 2 ('{name}')" in data.notes[0]
        assert read_data(**{shape: saved(text)}, default_arm="blue").arm_names == ["blue", "green"]
        with pytest.raises(InputError, match="--default-arm"):
            read_data(**{shape: saved(text.replace("blue", "control"))})


@pytest.mark.parametrize("covariate", ["group", "item_id", "condition", "version"])
@pytest.mark.parametrize("levels", [("new", "returning"), (17, 42)])
@pytest.mark.parametrize("rows", [4, 1000])
def test_a_name_that_may_describe_the_user_does_not_settle_the_arm(saved, covariate, levels, rows):
    pulls = [f"{levels[row % 2]},{'red' if 2 * row < rows else 'blue'},{row % 3 % 2}\n" for row in range(rows)]
    path = saved(f"{covariate},creative,converted\n" + "".join(pulls))
    with pytest.raises(InputError, match=r"'creative'\) may be the arm, in place of column 1"):
        read_data(log=path)
    assert read_data(log=path, columns="creative,converted").arm_names == ["blue", "red"]


@pytest.mark.parametrize(
    ("name", "arms"), [("group", ("control", "new")), ("group", "AB"), ("test_group", ("red", "tan")), ("arm", "12")]
)
def test_the_arm_is_settled_by_a_sure_name_or_by_its_labels(saved, name, arms):
    pulls = "".join(f"{row // 2},{arms[row % 2]},{'NZ' if row < 4 else 'UK'},{row % 2}\n" for row in range(8))
    data = read_data(log=saved(f"user_id,{name},country,converted\n{pulls}"))
    assert (data.arm_names, data.means.tolist()) == (list(arms), [0, 1])


@pytest.mark.parametrize("labels", [("spring", "autumn"), ("2024-03-01", "2024-09-01"), (7, 8)])
def test_arms_that_fall_into_groups_may_be_separate_experiments(saved, labels):
    rows = [f"{labels[place // 2]},{arm}" for place, arm in enumerate(("red", "blue", "long", "short"))]
    counts = "launch,variant,visitors,conversions\n" + "".join(f"{row},100,{9 + at}\n" for at, row in enumerate(rows))
    pulls = "launch,variant,converted\n" + "".join(f"{row},0\n{row},1\n{row},1\n" for row in rows)
    for shape, text, columns in ("counts", counts, "2,3,4"), ("log", pulls, "2,3"):
        with pytest.raises(InputError, match="may be separate experiments"):
            read_data(**{shape: saved(text)})
        assert len(read_data(**{shape: saved(text)}, columns=columns).arm_names) == 4


@pytest.mark.parametrize("name", ["experiment_id", "test_name", "study"])
def test_a_log_of_several_experiments_with_the_same_arms_is_asked_about(saved, name):
    with pytest.raises(InputError, match="measure different things"):
        read_data(log=saved(f"{name},variant,converted\n1,A,0\n1,B,1\n2,A,1\n2,B,1\n"))


@pytest.mark.parametrize("labels", [("control", "treatment"), ("old_page", "new_page"), "AB"])
@pytest.mark.parametrize("name", ["action", "variant"])
def test_labels_of_an_experiment_outweigh_another_columns_name(saved, name, labels):
    pulls = "".join(f"{labels[row % 2]},{'view' if row < 4 else 'buy'},{row % 2}\n" for row in range(8))
    with pytest.raises(InputError, match="may be the arm"):
        read_data(log=saved(f"split,{name},converted\n{pulls}"))


@pytest.mark.parametrize(
    "name",
    [
        "in_control",
        "group_control",
        "not_exposed",
        "control_flag",
        "is_ctrl",
        "in_holdout",
        "is_original",
        "isReference",
    ],
)
def test_a_flag_for_the_control_may_be_named_in_many_ways(saved, name):
    assert read_data(counts=saved(f"{name},users,orders\nFalse,1040,130\nTrue,1000,100\n")).arm_names[0] == "True"
    assert read_data(counts=saved(f"arm,{name},users,orders\nX,0,1040,130\nZ,1,1000,100\n")).arm_names[0] == "Z"


@pytest.mark.parametrize(("name", "labels"), [("period", ("pre", "post")), ("currency", ("USD", "JPY"))])
def test_rows_on_different_scales_are_not_pooled(saved, name, labels):
    pulls = "".join(f"{arm},{label},0.5\n" for arm in "AB" for label in labels)
    with pytest.raises(InputError, match="measure different things"):
        read_data(log=saved(f"variant,{name},revenue\n{pulls}"))


@pytest.mark.parametrize("name", ["post", "wave", "ab_test", "Währung", "paid", "period", "flag_key", "q7"])
@pytest.mark.parametrize("labels", [(0, 1), ("früh", "spät")])
@pytest.mark.parametrize("rows", [8, 1000])
def test_a_column_that_is_not_known_to_be_harmless_is_asked_about(saved, name, labels, rows):
    pulls = "".join(f"{'AB'[row % 2]},{labels[2 * row < rows]},{row % 2}\n" for row in range(rows))
    path = saved(f"variant,{name},converted\n{pulls}")
    with pytest.raises(InputError, match=rf"'{name}'.*--columns variant,converted leaves the others out"):
        read_data(log=path)
    assert read_data(log=path, columns="variant,converted").means.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("device_type", "{odd}x"),
        ("age", "2{third}"),
        ("q7", "same"),
        ("q7", "text {row}"),
        ("q7", "2024-01-0{third}"),
        ("label", "the page {odd}"),
        ("order_id", "{row}7"),
    ],
)
def test_a_harmless_column_is_left_out(saved, name, cell):
    cells = [cell.format(row=row, odd=row % 2, third=row % 3 + 1) for row in range(12)]
    pulls = "".join(f"{'AB'[row % 2]},{cell},{row % 2}\n" for row, cell in enumerate(cells))
    assert read_data(log=saved(f"variant,{name},converted\n{pulls}")).means.tolist() == [0, 1]


def test_other_whole_numbers_beside_counts_are_asked_about(saved):
    text = "variant,users,conversions,{},rate\nA,2000,180,120,6%\nB,2100,190,150,7%\n"
    with pytest.raises(InputError, match=r"'converters'\) may be meant in place of"):
        read_data(counts=saved(text.format("converters")))
    assert read_data(counts=saved(text.format("revenue"))).sizes == [2000, 2100]


@pytest.mark.parametrize(
    ("name", "no", "yes"),
    [
        ("is_control", "", "✓"),
        ("control_variant", "B", "B"),
        ("is_live", "false", "true"),
        ("notes", "new", "this is the control"),
    ],
)
def test_a_mark_of_the_default_that_is_not_understood_is_asked_about(saved, name, no, yes):
    path = saved(f"variant,{name},visitors,conversions\nA,{no},1000,120\nB,{yes},1200,180\n")
    with pytest.raises(InputError, match="may say which arm is the default"):
        read_data(counts=path)
    assert read_data(counts=path, default_arm="B").arm_names == ["B", "A"]


@pytest.mark.parametrize("step", [1, -1])
def test_words_for_a_control_are_asked_about_whichever_row_comes_first(saved, step):
    def log(control, other):
        rows = [f"{control},0,Original blue button\n", f"{other},1,Green button\n"] * 3
        return saved("variant,converted,description\n" + "".join(rows[::step]))

    assert read_data(log=log("A", "B")).arm_names[0] == "A"
    with pytest.raises(InputError, match="may say which arm is the default"):
        read_data(log=log("B", "A"))


def test_every_doubtful_column_is_named_at_once(saved):
    text = "variant,converted,paid,wave\nA,0,1.5,e1\nB,1,2.5,e1\nA,1,0.5,e2\nB,1,3.5,e2\n"
    with pytest.raises(InputError, match=r"'paid'\) may be meant in place.*'wave'\) may be the arm"):
        read_data(log=saved(text))


@pytest.mark.parametrize(
    ("name", "gap"),
    [
        *(("lift", gap) for gap in ("-", "", "0%", "--", "k.A.", "#DIV/0!", "base")),
        ("p value", "n/a"),
        ("RR", "1"),
        ("OR", "1.00 (ref)"),
        ("index", "100"),
    ],
)
def test_a_gap_among_comparisons_may_mark_the_default(saved, name, gap):
    header, baseline, other = f"variant,visitors,conversions,{name}\n", f"Blue,1000,120,{gap}\n", "Red,1000,150,1.25\n"
    with pytest.raises(InputError, match="may say which arm is the default"):
        read_data(counts=saved(header + other + baseline))
    assert read_data(counts=saved(header + baseline + other)).arm_names[0] == "Blue"


def test_the_index_of_two_rows_marks_no_default(saved):
    path = saved(",variant,visitors,conversions\n0,Red,1000,150\n1,Blue,1000,120\n")
    assert read_data(counts=path).arm_names[0] == "Red"


def test_a_column_that_may_be_the_arm_comes_with_its_own_remedy(saved):
    path = saved("group,converted,segment\nEU,1,control\nEU,0,test\nUS,0,control\nUS,1,test\n")
    with pytest.raises(InputError, match=r"--columns segment,converted takes .* --columns group,converted leaves"):
        read_data(log=path)


def test_an_arms_name_beats_its_id(saved):
    path = saved("variant_id,variant,visitors,conversions\n17,Red,1000,150\n23,Blue,1000,120\n")
    assert list(read_data(counts=path).arm_names) == ["Red", "Blue"]


def test_arms_with_different_metrics_are_asked_about(saved):
    with pytest.raises(InputError, match="separate experiments"):
        read_data(counts=saved("variant,metric,visitors,conversions\nA,signup,1000,100\nB,purchase,1000,12\n"))
