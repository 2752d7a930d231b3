"""A statement has one reading, by the same rules in a proof file, in --claim and in --bound."""

import re
import subprocess
import sys

import pytest
from proof_oracle import run_script, script_of
from regretproof.bounds import InputError
from regretproof.bounds.formula import parse, parse_value
from regretproof.cli.main import run
from regretproof.proofs import check_proof, prove

ARMS = "fixed integer n, K\nindex t, s in 1..n\nindex i, j in 1..K\nassume n >= 1 and K >= 2\n"


def refusal(read):
    with pytest.raises(InputError) as error:
        read()
    return str(error.value)


@pytest.mark.parametrize(
    ("formula", "one", "other"),
    [
        ("K/(16e+8)", "16*e + 8", "16*10^8"),
        ("(4e+2)*n", "4*e + 2", "4*10^2"),
        ("16e-8", "16*e - 8", "16*10^-8"),
        ("e^-n/2", "e^(-n/2)", "(e^-n)/2"),
        ("2^-n*K", "2^(-n*K)", "(2^-n)*K"),
        ("K*n^-3/2", "n^(-3/2)", "(n^-3)/2"),
        ("n^2⁄3", "n^(2⁄3)", "(n^2)⁄3"),
        ("2*√K*n", "√(K*n)", "√(K)*n"),
        ("√|K|/n", "√(|K|/n)", "√(|K|)/n"),
        ("K+ - n", "K_plus", "K+(- n)"),
        ("n +- K", "+ (-K)", "each case"),
        ("log(1,5*n)", "1000.5", "a space"),
        ("max(0,5, n)", "1000.5", "a space"),
        ("log(e, n)", "log(n, e)", "log(e)/log(n)"),
        ("if(n != K != 1, 1, 0)", "a != b and b != c,", "and a != c"),
        (
            "indicator(n > 0 ⇒ n > 1 ⇒ n > K)",
            "(n > 0 implies n > 1) and (n > 1 implies n > K)",
            "n > 0 implies (n > 1 implies n > K)",
        ),
        ("indicator(e > 0 implies n <= e)", "another name", "leave this out"),
        ("sum(X_t for t in 1..n)", "X[t]", "one value"),
        ("max(Xₜ for t in 1..n)", "X[t]", "one value"),
        ("sum(t*Xt for t in 1..n)", "X[t]", "one value"),
        ("sum(pi for i in 1..K)", "p[i]", "another letter"),
        ("max(x*(n - x) for x in 0..n)", "call it i, j, k or n", "index x in reals"),
        ("min(u*(1 - u) for u in 0..1)", "call it i, j, k or n", "index u in reals"),
    ],
)
def test_every_entrance_refuses_alike_and_shows_both_readings(formula, one, other, capsys):
    assert run(["bound", "exp3", "--bound", formula]) == 2
    messages = [
        " ".join(capsys.readouterr().err.split()),
        refusal(lambda: prove(claim=f"{formula} >= 0")),
        refusal(lambda: prove(claim="n >= 0", given=f"{formula} >= 0")),
        refusal(lambda: check_proof(f"fixed integer n, K\nfixed X_t, Xt\ntheorem main: {formula} >= 0")),
    ]
    for message in messages:
        assert one in message and other in message


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *(("5e-3", "0.005"), ("1e6", "1000000"), ("1e+6", "1000000"), ("2e+06", "2000000"), ("2.5e+3", "2500")),
        *(("16e8", "1600000000"), ("16E+2", "1600"), ("0.5e-1", "0.05"), ("1e−3", "0.001")),
        *(("-x^2", "-(x^2)"), ("2^-x", "2^(-x)"), ("10^-3/n", "(10^(-3))/n"), ("n^2/3", "(n^2)/3")),
        *(
            ("log(8,2)", "log(8, 2)"),
            ("max(0,5*x)", "max(0, 5*x)"),
            ("min(0,1,x)", "min(0, 1, x)"),
            ("a + -b", "a + (-b)"),
            ("a--b", "a - (-b)"),
        ),
    ],
)
def test_what_has_one_reading_is_read(typed, value):
    assert parse_value(typed) == parse(value)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("log x^2", "log(x^2)"),
        ("a/b c", "a/(b*c)"),
        ("x > 0 <=> y > 0", "(A implies B) and (B implies A)"),
        ("2(x + 1)", "Write *"),
        ("0,5*x", "without commas"),
        ("P(x > 0 | y > 0)", "P(A and B)/P(B)"),
        ("sum(k for k in 1...5)", "two dots"),
        ("sum(k for k in range(1, 5))", "two dots"),
        ("n//7", "floor"),
        ("max_i(Delta[i])", "max(… for i in 1..n)"),
    ],
)
def test_what_papers_write_and_the_grammar_lacks_gets_advice(typed, advice):
    assert advice in refusal(lambda: parse_value(typed))


SLIPS = {
    "a subscript": (ARMS + "fixed μᵢ\ntheorem main: max_i(μᵢ) - μᵢ = 0", "Write mu[i]"),
    "a subscript under for": (ARMS + "fixed c_t, x[t]\nassume x[t] <= c_t\nx[t] <= c_t", "c_t is one name"),
    "a subscript in a block": (ARMS + "random X_t\nfor t:\n  X_t = X_t", "X_t is one name"),
    "a subscript in a definition": (ARMS + "fixed c_t\nlet w[t] = c_t\nw[1] = w[2]", "c_t is one name"),
    "a subscript under a definition": (ARMS + "fixed mu_i\nlet gap = 1 - mu_i\nmax_i(gap) = gap", "mu_i is one"),
    "two subscripts": (ARMS + "fixed X_ti\nsum_t(X_ti) = n*X_ti", "X_ti is one name"),
    "a subscript beside an index": (ARMS + "fixed p_t[i]\nsum_t(p_t[1]) = n*p_t[1]", "p_t is one name"),
    "a real subscript": ("index x in reals\nfixed C_x\nassume all_x(x <= C_x)\n1 = 2", "C_x is one name"),
    "a pasted p_i": (ARMS + "fixed p[i]\nsum_i(pi*i) >= 3", "Write p[i]"),
    "a product": (ARMS + "sqrt(nK) >= 1", "If n*K is meant"),
    "a chain": ("fixed x\nx >= 0 ⇒ x >= 1 ⇒ x^2 >= x", "chain of implications"),
    "an interval": ("random U\nassume U > 0\nP(U <= delta) <= delta for delta in 0..1", "only integers"),
    "a wider interval": ("x^2 >= x for x in 0..10", "only integers"),
    "an interval in a block": ("for c in 1..2:\n  (c - 1)*(c - 2) = 0", "only integers"),
    "an interval through a definition": (
        "random U\nlet F[u] = P(U <= u)\nassume U > 0\nF[u] <= u for u in 0..1",
        "only integers",
    ),
    "an interval beside a family": ("fixed m[i]\nm[1]*u^2 = m[1]*u for u in 0..1", "only integers"),
    "an interval as an index": ("fixed w[delta]\nw[delta]*delta^2 = w[delta]*delta for delta in 0..1", "only integers"),
    "e assumed": ("fixed x\nassume e > 0 and 0 <= x <= 1\nx <= e", "treats e as a variable"),
    "e supposed": ("fixed x\nsuppose 0 < e <= x:\n  x >= 1", "treats e as a variable"),
    "e in an if": ("fixed x\nx <= e if e > 0 and x <= 1", "treats e as a variable"),
    "pi defined": ("fixed w\nassume pi = w/2\nw > 1", "treats pi as a variable"),
    "no symbol": ("fixed x\nassume 1 < 2\nx <= x", "has no variable"),
}


@pytest.mark.parametrize(("text", "cause"), SLIPS.values(), ids=SLIPS)
def test_a_slip_in_a_file_is_refused_with_its_line(text, cause):
    assert re.match(rf"proof, line \d+: .*{re.escape(cause)}", refusal(lambda: check_proof(text)))


def test_a_hypothesis_of_an_inequality_needs_a_symbol():
    assert "has no variable" in refusal(lambda: prove(claim="x > 0", given="1 > 2"))


@pytest.mark.parametrize(
    "text",
    [
        ARMS + "fixed mu_i\nmu_i^2 >= 0",
        ARMS + "fixed t_0, x_min, s_hat, eta, mu_star\nabs(sum_t(sum_i(t_0 + x_min + s_hat + eta + mu_star))) >= 0",
        ARMS + "fixed stand_in\nsum_i(stand_in) = K*stand_in",
        ARMS + "fixed eta_t[t]\nsum_t(eta_t[t]^2) >= 0",
        ARMS + "sum_i(pi*i) = pi*sum_i(i)",
        ARMS + "fixed p[i]\np[i] <= p[i] + pi^2/3",
        ARMS + "t >= 1",
        "k^2 = k for k in 0..1",
        "fixed w[x]\nindex x in 0..1\nx^2 >= x and w[x]^2 >= 0",
        "fixed t\nassume e <= t\nt >= e - 1 if t >= e",
        "fixed x\nx >= 0 implies (x >= 1 implies x^2 >= x)",
    ],
)
def test_a_file_with_one_reading_is_checked(text):
    assert check_proof(text).verdict == "proved"


def read_back(script, term):
    return script.theory.forms.condition(script.notation.read(script.notation.written(term)))


@pytest.mark.parametrize("name", ["exp3p-lemma", "conservative-lower-bound"])
def test_each_line_of_a_shipped_proof_reads_back_as_it_is_printed(name):
    script = script_of(name)
    for step in script.steps:
        assert read_back(script, step.claim) == script.theory.forms.condition(step.claim)


@pytest.mark.parametrize(
    "line",
    [
        "x[t] <= max(x[t] for t in 1..n)",
        "(E(X - 1))*x[t] <= (E(X - 1))^2 + (sum_s(x[s]))^2",
        "some_t(P_t(X > 0) > 0) implies min_s(x[s]) <= sum(x[s] for s in 1..n if s > 2)",
    ],
)
def test_a_statement_reads_back_as_it_is_printed(line):
    script = run_script(f"{ARMS}fixed x[t]\nrandom X\n{line} by open")
    claim = script.steps[0].claim
    assert script.notation.read(script.notation.written(claim)) == claim


def test_proofs_are_checked_from_several_threads():
    code = """
from concurrent.futures import ThreadPoolExecutor
from regretproof.proofs import check_proof
text = "fixed x, y\\nassume x > y\\n" + "".join(f"x + {k} > y\\n" for k in range(40))
with ThreadPoolExecutor(4) as pool:
    print(*{result.verdict for result in pool.map(check_proof, [text]*8)})
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "proved\n")


@pytest.mark.parametrize("term", ["max_i(mu_ihat)", "min_i(gapi)", "sum_i(gapi)"])
def test_a_fold_that_ignores_its_index_has_no_name_that_hides_it(term):
    with pytest.raises(InputError, match="does not vary with the index i"):
        check_proof(f"fixed integer K\nindex i in 1..K\nfixed gapi, mu_ihat\ntheorem main: {term} = {term}")
