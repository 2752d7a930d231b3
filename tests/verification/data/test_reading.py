import pytest
from regretproof.bounds.errors import InputError
from regretproof.verification import read_data


def default_among(*names):
    return read_data(counts={name: (100 + 7 * place, 10) for place, name in enumerate(names)}).arm_names[0]


@pytest.mark.parametrize("name", ["Original", "Holdout", "ctrl", "old_page", "Current model", "placebo"])
def test_an_arm_named_as_the_incumbent_is_the_default(name):
    assert default_among("Blue", name) == name
    assert default_among("Blue", name, "Control") == "Control"


@pytest.mark.parametrize("names", [("Gap", "Old Navy"), ("Blue", "v1 control"), ("Old", "Holdout"), ("B", "control2")])
def test_the_default_is_asked_for_where_names_and_order_leave_a_doubt(names):
    with pytest.raises(InputError, match="choose one with --default-arm"):
        default_among(*names)


def test_a_hint_that_agrees_with_the_order_settles_the_default():
    assert default_among("Old Navy", "Gap") == "Old Navy"
