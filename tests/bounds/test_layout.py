import io

import pytest
from regretproof.bounds.layout import columns
from rich.console import Console


@pytest.mark.parametrize("width", [40, 60, 120])
def test_a_number_is_never_folded_or_cut(width):
    numbers = ["2,833,446,667", "4,071,404,577", "1,153,333", "3,873,333"]
    table = columns(["policy", *(f">figure {place}" for place in range(4))], [["the default only", *numbers]])
    Console(file=(shown := io.StringIO()), width=width).print(table, crop=False)
    assert set(numbers) <= set(shown.getvalue().split())
