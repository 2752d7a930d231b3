import pytest
from regretproof.verification import read_data


@pytest.mark.parametrize(
    ("true", "false"), [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("VERDADERO", "FALSO"), ("WAAR", "ONWAAR")]
)
def test_truth_values_are_read_in_a_spreadsheets_own_language(saved, true, false):
    path = saved(f"arm;reward\nA;{true}\nB;{false}\nA;{false}\nB;{false}\n")
    assert read_data(log=path).means.tolist() == [0.5, 0]
