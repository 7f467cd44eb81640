"""rsbflow sparse, against numpy's dense algebra."""

import gzip
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.io
import scipy.sparse

BANNER = "%%MatrixMarket matrix coordinate real general\n"
SYMMETRIC = BANNER.replace("general", "symmetric")
SMALL = SYMMETRIC + "3 3 5\n1 1 4\n2 1 -1\n2 2 4\n3 2 -1\n3 3 4\n"
SMALL_SOLUTION = [5 / 14, 6 / 14, 5 / 14]


def coordinates(matrix, symmetry="general"):
    stored = np.tril(matrix) if symmetry == "symmetric" else matrix
    lines = [f"{i + 1} {j + 1} {stored[i, j]:.17g}\n" for i, j in np.argwhere(stored)]
    sizes = f"{matrix.shape[0]} {matrix.shape[1]} {len(lines)}\n"
    return BANNER.replace("general", symmetry) + sizes + "".join(lines)


def array(matrix):
    values = "".join(f"{value:.17g}\n" for value in matrix.T.flat)
    return BANNER.replace("coordinate", "array") + f"{len(matrix)} {matrix.shape[1]}\n{values}"


def read_dense(path):
    banner, *lines = path.read_text().splitlines()
    sizes, *rows = (line.split() for line in lines if line.strip() and not line.startswith("%"))
    shape, numbers = (int(sizes[0]), int(sizes[1])), np.array(rows, dtype=float)
    if "array" in banner:
        return numbers.reshape(shape, order="F")
    matrix = np.zeros(shape)
    np.add.at(matrix, tuple(numbers[:, :2].T.astype(int) - 1), numbers[:, 2])
    return matrix + np.tril(matrix, -1).T if "symmetric" in banner else matrix


def laplacian(size, ground):
    """Of a seeded, connected graph."""
    random = np.random.default_rng(1)
    links = np.tril(random.random((size, size)) * (random.random((size, size)) < 0.05), -2)
    links += np.eye(size, k=-1)
    links += links.T
    return np.diag(links.sum(axis=0) + ground) - links


def sparse(run, *words, status=0):
    result = run.command("sparse", *words, "--backend", run.backend, "--quiet", timeout=60)
    assert result.returncode == status, result.stderr
    return result


def solve(run, source, *words):
    """The solution, and the iterations and the residual that were reported."""
    path = source if isinstance(source, Path) else run.write(source, "a.mtx")
    iterations, residual = sparse(
        run, "solve", path, "--solution", "x.mtx", *words
    ).stdout.splitlines()
    return (
        read_dense(run.folder / "x.mtx"),
        int(iterations.split()[-1]),
        float(residual.split()[-1]),
    )


def refusal(run, source, *words, status=2):
    run.write(source, "a.mtx")
    result = sparse(run, "solve", "a.mtx", "--solution", "x.mtx", *words, status=status)
    assert not result.stdout
    assert not (run.folder / "x.mtx").exists()
    return result.stderr


def true_residual(matrix, x, b):
    return np.linalg.norm(b - matrix.astype(np.longdouble) @ x) / np.linalg.norm(b)


def test_each_preconditioner_reports_the_true_residual(run):
    matrix, counts = laplacian(80, 0.01), []
    b = np.random.default_rng(2).standard_normal((80, 1))
    run.write(array(b), "b.mtx")
    for name in ("cholesky", "jacobi", "none"):
        words = ["--rhs", "b.mtx", "--tolerance", "1e-10", "--preconditioner", name]
        x, iterations, residual = solve(run, coordinates(matrix, "symmetric"), *words)
        assert residual <= 1e-10
        assert residual == pytest.approx(true_residual(matrix, x, b), rel=1e-2)
        counts.append(iterations)
    assert counts[0] < counts[1] < counts[2]


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_general_file_with_several_right_hand_sides_at_any_scale(run, scale):
    matrix, b = laplacian(30, 1), np.eye(30)[:, [4, 7]] * [1, 0]
    matrix[3, 2] *= 1 + 1e-14
    run.write(coordinates(b), "b.mtx")
    x, _, _ = solve(run, array(scale * matrix), "--rhs", "b.mtx", "--tolerance", "1e-12")
    np.testing.assert_allclose(scale * x, np.linalg.solve(matrix, b), atol=1e-11)


@pytest.mark.parametrize("scale", [1e170, 1e-170])
def test_a_right_hand_side_at_any_scale(run, scale):
    run.write(array(np.full((3, 1), scale)), "b.mtx")
    x, _, _ = solve(run, SMALL, "--rhs", "b.mtx")
    np.testing.assert_allclose(x[:, 0] / scale, SMALL_SOLUTION, rtol=1e-14)


def test_files_that_scipy_writes(run):
    matrix = np.array([[4, 1], [1, 3]], dtype=np.uint16)
    skew = scipy.sparse.coo_matrix(([0.0, 2, -2], ([0, 1, 0], [0, 0, 1])))
    scipy.io.mmwrite(run.folder / "b.mtx", skew, symmetry="skew-symmetric")
    for form in (np.array, scipy.sparse.coo_matrix):
        scipy.io.mmwrite(run.folder / "a.mtx", form(matrix))
        # Newer versions of SciPy write "integer".
        text = (run.folder / "a.mtx").read_text().replace(" integer ", " unsigned-integer ")
        assert "unsigned-integer" in run.write(text, "a.mtx").read_text()
        x, _, _ = solve(run, run.folder / "a.mtx", "--rhs", "b.mtx")
        np.testing.assert_allclose(matrix @ x, skew.toarray(), atol=1e-14)


@pytest.mark.parametrize("half", [np.tril, np.triu])
def test_a_triangle_is_solved(run, half):
    matrix = half(laplacian(40, -0.3))
    x, _, _ = solve(run, coordinates(matrix), "--triangular")
    np.testing.assert_allclose(x[:, 0], np.linalg.solve(matrix, np.ones(40)), rtol=1e-12)


def second_difference(size):
    return 2 * np.eye(size) - np.eye(size, k=1) - np.eye(size, k=-1)


def on_a_grid(size, *weights):
    """The sum of the weighted second differences along each axis."""
    last = len(weights) - 1
    return sum(
        weight
        * np.kron(np.kron(np.eye(size**k), second_difference(size)), np.eye(size ** (last - k)))
        for k, weight in enumerate(weights)
    )


def shuffled(matrix):
    order = np.random.default_rng(3).permutation(len(matrix))
    return matrix[np.ix_(order, order)]


def rescaled(matrix, decades):
    scales = 10 ** (decades * np.random.default_rng(4).random(len(matrix)))
    return matrix * np.outer(scales, scales)


# Positive definite, and each hard in its own way. Kershaw's matrix gives the incomplete Cholesky
# factorisation a negative pivot.
KERSHAW = np.array([[3, -2, 0, 2], [-2, 3, -2, 0], [0, -2, 3, -2], [2, 0, -2, 3]])
COLLECTION = {
    "anisotropic": lambda: on_a_grid(24, 1, 1e-4),
    "shuffled cube": lambda: shuffled(on_a_grid(9, 1, 1, 1)),
    "plate": lambda: on_a_grid(20, 1, 1) @ on_a_grid(20, 1, 1),
    "mixed units": lambda: rescaled(on_a_grid(20, 1, 1), 4),
    "nearly singular": lambda: laplacian(300, 1e-4),
    "kershaw": lambda: np.kron(second_difference(50), KERSHAW),
}


@pytest.mark.parametrize("name", COLLECTION)
def test_every_matrix_of_a_collection_is_solved(run, name):
    matrix = COLLECTION[name]()
    x, _, residual = solve(run, coordinates(matrix, "symmetric"))
    truth = true_residual(matrix, x, np.ones_like(x))
    assert truth <= 1e-8
    assert residual == pytest.approx(truth, rel=1e-2, abs=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        SMALL.replace("\n", " \n\n").replace(" ", " \t"),
        SMALL.upper().rstrip(),
        "\ufeff" + SMALL.replace("3 3 5", "% caf\u00e9 " + "long " * 999 + "\n3 3 5"),
        SMALL.replace("2 1 -1", "1 2 -.1D+01").replace("3 2 -1", "2 3 -1 % upper"),
        SMALL.replace("3 3 5", "3 3 6").replace("3 3 4", "3 3 1\n3 3 +3"),
    ],
    ids=["crlf", "cr", "blanks", "capitals", "comment", "upper", "duplicates"],
)
def test_a_file_as_people_save_it(run, text):
    np.testing.assert_allclose(solve(run, text)[0][:, 0], SMALL_SOLUTION, rtol=1e-14)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("3 3 1\n1 1 1\n", "line 1: expected a banner"),
        (SMALL.replace("real", "double"), "line 1: the banner has 'double'"),
        (SMALL.replace("real", "unsigned-integer"), "line 4: the value -1 is negative"),
        (SMALL.replace("real ", "unsigned-integer skew-"), "line 1: unsigned integers are skew"),
        (SMALL.replace("real ", "real skew-"), "line 3: the diagonal of a skew-symmetric"),
        (SMALL.replace("3 3 5", "3 4 5"), "line 2: a matrix with a symmetry is square"),
        (SMALL.replace("3 2 -1", "4 2 -1"), "line 6: the row 4 is out of the range 1 to 3"),
        (SMALL.replace("3 2 -1", "3 0 -1"), "line 6: the column 0 is out of the range"),
        (SMALL[:-6], "line 6: the file ends after 4 of the 5 entries"),
        (SMALL[:-3], "line 7: an entry of this file (coordinate real) has 3 numbers, not 2"),
        (SMALL + "3 1 1\n", "line 8: there are more entries than the 5"),
        (SMALL.replace("2 2 4", "2 2 nan"), "line 5: the value nan is not finite"),
        (SMALL.replace("2 2 4", "2 2 1e999"), "line 5: the value 1e999 is not finite"),
        (SMALL.replace("2 2 4", "2 2 4,5"), "line 5: '4,5' is not a number"),
        (SMALL.replace("3 2 -1", "2 3 -1"), "line 6: a symmetric file holds one triangle"),
        (array(np.eye(1)).replace("1 1", "9000000 9000000"), "line 2: a 9000000 by 9000000"),
        (BANNER + "99999999999 3 1\n", "line 2: the number of rows 99999999999 is out"),
        (gzip.compress(SMALL.encode(), mtime=0), "line 1: this is not plain text"),
        (SMALL.encode("utf-16"), "UTF-16"),
        (coordinates(np.ones((2, 3))), "2 by 3, not square"),
        (coordinates(np.array([[2, 1], [1.001, 2]])), "not symmetric: (1, 2) is 1, but (2, 1)"),
        (SMALL.replace("2 2 4", "2 2 -4"), "not positive definite: row 2 has -4"),
        (coordinates(laplacian(30, 0)), "not positive definite"),
        (coordinates(laplacian(30, -0.01)), "not positive definite"),
        # All ones is an eigenvector of this indefinite matrix, so CG alone would solve for it.
        (coordinates(np.array([[1, 2], [2, 1]])), "not positive definite"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_bad_matrix_is_refused_with_its_cause(run, text, cause):
    message = refusal(run, text)
    assert message.startswith("rsbflow: a.mtx: ")
    assert cause in message


def test_bad_requests_are_refused_with_their_cause(run):
    run.write(array(np.ones((2, 1))), "b.mtx")
    hollow = coordinates(np.array([[1, 0], [1, 0]]))
    assert "zero on its diagonal, in row 2" in refusal(run, hollow, "--triangular")
    assert "not triangular" in refusal(run, SMALL, "--triangular")
    assert "b.mtx: the right-hand side must" in refusal(run, SMALL, "--rhs", "b.mtx")
    assert "c.mtx: cannot read" in refusal(run, SMALL, "--rhs", "c.mtx")
    assert "between 0 and 1" in refusal(run, SMALL, "--tolerance", "0")
    assert "does not take --picture" in refusal(run, SMALL, "--picture", "a.svg")
    assert "would be overwritten" in refusal(run, SMALL, "--solution", "a.mtx")
    assert "rounding allows no less" in refusal(run, SMALL, "--tolerance", "1e-30", status=1)
    assert "cannot write" in refusal(run, SMALL, "--solution", "no/x.mtx", status=1)


def test_info_counts_and_draws_the_leaves(run):
    size = 70000
    lines = "".join(f"{k} {k} 2\n" for k in range(1, size + 1))
    run.write(f"{SYMMETRIC}{size} {size} {size + 1}\n{lines}{size} 1 1\n", "a<&.mtx")
    report = sparse(run, "info", "a<&.mtx", "--picture", "a.svg").stdout
    facts = dict(re.split(r"\s\s+", line.strip()) for line in report.splitlines())
    assert (facts["structure"], facts["stored entries"], facts["leaves"]) == (
        "symmetric",
        "70001",
        "3",
    )
    assert (facts["diagonal"], facts["COO"]) == ("2, with 70000 entries", "1, with 1 entries")
    leaves = ElementTree.parse(run.folder / "a.svg").findall(".//*[@class='leaf']")
    boxes = [[float(leaf.get(key)) for key in ("x", "y", "width", "height")] for leaf in leaves]
    assert boxes == [[0, 0, 400, 400], [0, 400, 400, 400], [400, 400, 400, 400]]


def test_bench_checks_all_that_it_times(run):
    names = ["27-point-6", "mesh-7", "power-law-500", "5-point-triangle-20"]
    report = sparse(run, "bench", *names).stdout
    errors = [float(error) for error in re.findall(r"error ([^,]+),", report)]
    assert len(errors) >= (13 if run.backend == "cuda" else 5)
    assert all(error < 1e-13 for error in errors)
    assert "27-point-6: 216 by 216, symmetric, 2156 stored entries" in report
    builds = re.findall(r"build from device arrays .* \d+ products", report)
    assert len(builds) == (len(names) if run.backend == "cuda" else 0)


@pytest.mark.parametrize("sizes", ["0 0", "0 3", "3 0", "3 3"])
def test_bench_takes_a_matrix_without_entries(run, sizes):
    run.write(f"{BANNER}{sizes} 0\n", "a.mtx")
    assert "product with 4 vectors" in sparse(run, "bench", "a.mtx").stdout
