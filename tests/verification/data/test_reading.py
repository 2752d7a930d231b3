import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data


def default_among(*names):
    return read_data(counts={name: (100 + 7 * place, 10) for place, name in enumerate(names)}).arm_names[0]


@pytest.mark.parametrize("name", ["Original", "Holdout", "ctrl", "old_page", "Current model", "placebo"])
def test_an_arm_named_as_the_incumbent_is_the_default(name):
    assert default_among("Blue", name) == name
    assert default_among("Blue", name, "Baseline") == "Baseline"


@pytest.mark.parametrize(
    "names",
    [
        ("Gap", "Old Navy"),
        ("Blue", "v1 control"),
        ("Old", "Holdout"),
        ("B", "control2"),
        ("Express", "Standard"),
        ("Contacted", "Not contacted"),
    ],
)
def test_the_default_is_asked_for_where_names_and_order_leave_a_doubt(names):
    with pytest.raises(InputError, match="choose one with --default-arm"):
        default_among(*names)


def test_a_hint_that_agrees_with_the_order_settles_the_default():
    assert default_among("Old Navy", "Gap") == "Old Navy"


@pytest.mark.parametrize(
    "layout",
    [
        "# control = B\n{}",
        "A vs B (current)\n{}",
        "{}\n* B is the original\n",
        "Baseline: B\n\n{}",
        "{}\nNote: B is the control\n",
    ],
)
def test_words_about_a_control_beside_the_table_are_asked_about(saved, layout):
    counts = "variant,visitors,conversions\nA,1000,120\nB,1200,180\n"
    with pytest.raises(InputError, match=r"row \d may say which arm is the default"):
        read_data(counts=saved(layout.format(counts)))
    assert read_data(counts=saved(layout.format(counts)), default_arm="B").arm_names == ["B", "A"]
    assert read_data(counts=saved(layout.format(counts.replace("B,", "Control,")))).arm_names == ["Control", "A"]


def test_none_beside_lettered_arms_is_not_taken_for_the_default():
    assert read_data(counts={"Coupon": (100, 15), "None": (100, 12)}).arm_names[0] == "None"
    with pytest.raises(InputError, match="may be the default arm"):
        read_data(counts={"A": (1000, 120), "B": (1100, 165), "None": (9, 1)})


@pytest.mark.parametrize("names", [("Other", "Blue button", "Green button"), ("-1", "0", "1"), ("-10%", "0%")])
def test_a_group_that_is_left_over_is_not_the_default_unasked(names):
    with pytest.raises(InputError, match="may be the default arm"):
        read_data(counts=dict.fromkeys(names, (1000, 100)))


@pytest.mark.parametrize("name", ["Not control", "Anti-control", "Beat the control"])
def test_an_arm_that_is_named_against_the_control_is_not_the_default_unasked(name):
    with pytest.raises(InputError, match="may be the default arm"):
        read_data(counts={name: (1000, 130), "Main": (1100, 120)})


@pytest.mark.parametrize("name", ["Kontrol", "Kontrollgrupp", "Controlegroep", "CONTROLGROUP", "Контрольная", "対照群"])
def test_a_control_is_known_by_its_stem_in_other_languages(name):
    assert default_among("deney", name) == name


@pytest.mark.parametrize("name", ["not bucketed", "unallocated", "ineligible", "no_group", "missing"])
def test_users_outside_the_test_are_no_arm(name):
    with pytest.raises(InputError, match="the arm is missing"):
        default_among("Control", "B", name)


@pytest.mark.parametrize(
    "text",
    [
        "variant,visitors,conversions,Lift vs {0}\nX,1000,150,+25%\nY,2000,240,+1%\n",
        "Compared with {0}\nvariant,visitors,conversions\nX,1000,150\nY,2000,240\n",
        "Baseline:,{0}\n\nvariant,visitors,conversions\nX (control),1000,150\nY,2000,240\n",
        "variant,baseline,visitors,conversions\nX (control),{0},1000,150\nY,{0},2000,240\n",
    ],
)
def test_data_that_names_another_baseline_is_asked_about(saved, text):
    with pytest.raises(InputError, match="may make 'Y' the default arm"):
        read_data(counts=saved(text.format("Y")))
    assert read_data(counts=saved(text.format("Y")), default_arm="Y").arm_names[0] == "Y"


@pytest.mark.parametrize("title", ["X vs Y", "Test of X versus Y", "Lift vs X", "Results over time"])
def test_a_title_that_names_no_other_baseline_leaves_the_first(saved, title):
    path = saved(f"{title}\nvariant,visitors,conversions\nX,1000,150\nY,2000,240\n")
    assert read_data(counts=path).arm_names[0] == "X"


@pytest.mark.parametrize("tag", ["(ref.)", "[bisher]", "(actuel)", "(no change)"])
def test_a_tag_on_one_later_arm_may_mark_the_default(tag):
    with pytest.raises(InputError, match="may be the default arm"):
        read_data(counts={"blue": (1200, 180), f"red {tag}": (1000, 100)})
    for names in (f"red {tag}", "blue"), ("red", "blue (new)"), ("A (red)", "B (blue)"):
        assert read_data(counts=dict.fromkeys(names, (1000, 100))).arm_names[0] == names[0]


@pytest.mark.parametrize("names", [("Behandlung", "Vergleichsgruppe"), ("Treatment", "Main"), ("mutant", "WT")])
def test_a_treatment_that_comes_first_is_not_the_default_unasked(names):
    with pytest.raises(InputError, match="may be the default arm"):
        read_data(counts=dict.fromkeys(names, (1000, 100)))
    assert read_data(counts=dict.fromkeys(names[::-1], (1000, 100))).arm_names[0] == names[1]


def test_a_default_is_known_by_a_negation_and_asked_about_if_misspelt():
    assert read_data(counts=dict.fromkeys(["exposed", "not_treated"], (100, 10))).arm_names[0] == "not_treated"
    with pytest.raises(InputError, match="may be the default arm"):
        read_data(counts=dict.fromkeys(["Blue", "Contol"], (100, 10)))
