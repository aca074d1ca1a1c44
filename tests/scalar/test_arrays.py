import numpy as np
import pytest

from rnnproofs import InputError, scalar
from rnnproofs.scalar.arrays import classify_array


def assert_matches_high_precision(theta, b, z0):
    found = classify_array(theta, b, z0)
    stability, theorem = found.stability, found.theorem
    for index, point in enumerate(zip(theta, b, z0, strict=True)):
        expected = scalar.portrait(*point[:2], 20)
        roots = expected.fixed_points
        for row, values, tolerance in (
            (found.fixed_points, [root.z for root in roots], 0),
            (found.multipliers, [root.multiplier for root in roots], 1e-8),
            (found.cycle, expected.cycle.points if expected.cycle else (), 0),
            (found.limit, expected.orbit(point[2]).limit, 0),
        ):
            padded = [*map(float, values), np.nan, np.nan, np.nan][: row.shape[1]]
            np.testing.assert_allclose(row[index], padded, rtol=tolerance, atol=1e-12)
        assert [*filter(None, stability[index])] == [root.stability for root in roots]
        assert theorem[index] == expected.theorem
    return found


def test_ordinary_points_need_no_high_precision():
    found = assert_matches_high_precision(*np.random.default_rng(0).uniform(-4, 4, (3, 300)))
    assert not found.refined.any()


def test_points_at_every_distance_from_the_curves():
    rng = np.random.default_rng(1)
    sides, leans, signs = rng.choice([-1, 1], (3, 300))
    theta = sides * (1 + 10 ** rng.uniform(-15, 6, 300))
    height = np.array([float((scalar.b_l if t > 0 else scalar.b_flip)(t)) for t in theta])
    b = leans * height * (1 + signs * 10 ** rng.uniform(-18, 0, 300))
    found = assert_matches_high_precision(theta, b, rng.uniform(-1, 1, 300))
    assert 0 < found.refined.sum() < 300


def test_special_and_extreme_values():
    sizes = [0, 1e-300, 1, 2, 1e12, 1e300]
    theta, b, z0 = np.meshgrid([*sizes, *np.negative(sizes[1:])], [*sizes, -1], [0, -1e-300])
    assert_matches_high_precision(theta.ravel(), b.ravel(), z0.ravel())


def test_starts_within_rounding_of_a_repelling_root():
    middle = float(scalar.fixed_points(2, 0.1)[1])
    z0 = [np.nextafter(middle, -1), middle, np.nextafter(middle, 1)]
    assert assert_matches_high_precision([2] * 3, [0.1] * 3, z0).refined.all()


def test_decimal_strings_and_names_stay_exact():
    theta = ["1.3", "1.3", "1.3", "1.000000000000000000001"]
    b = ["0.101015842338245615051486", "b_r", "0.101015842338245615051487", "0"]
    found = assert_matches_high_precision(theta, b, ["0", "fixed-point", "0", "1"])
    assert found.solutions.tolist() == [3, 2, 1, 3]
    assert found.b[1] == float(scalar.b_r("1.3"))
    assert_matches_high_precision([theta[3], "-0." + "9" * 30], ["1", "0"], [0, 0])


def test_arrays_broadcast_across_many_chunks():
    theta, b = np.linspace(-3, 3, 301)[:, None], np.linspace(-3, 3, 301)
    found = classify_array(theta, b)
    assert (found.fixed_points.shape, found.limit) == ((301, 301, 3), None)
    z = found.fixed_points
    assert np.nanmax(abs(np.tanh(theta[..., None] * z + b[:, None]) - z)) < 1e-12
    assert ((found.solutions == 3) == (abs(b) < found.b_l)).all()
    assert (found.has_cycle == (abs(b) < found.b_flip)).all()
    assert classify_array([], 1).solutions.shape == (0,)


@pytest.mark.parametrize(
    ("theta", "b", "message"),
    [
        ([1, np.nan], 0, "NaN"),
        ([1, 2], [1, 2, 3], "broadcast"),
        ([[1], [1, 2]], 0, "broadcast"),
        (["x"], 0, "real number"),
        ([1j], 0, "real number"),
        (["1e400"], 0, "range of floats"),
        (np.zeros((10**4, 1)), np.zeros(10**4), "too many"),
    ],
)
def test_bad_arrays_are_refused(theta, b, message):
    with pytest.raises(InputError, match=message):
        classify_array(theta, b)
