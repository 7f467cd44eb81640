"""A program reads, sets, saves and steers a scalar that has solids."""

import numpy as np
import pytest

from support import assert_same_bits, box, disc, stream

pytestmark = pytest.mark.filterwarnings("ignore::rsbflow.FlowWarning")

AREA = np.pi * 0.2**2


def heat(source=0, **settings):
    solids = {"a": {"conductivity": 500, "capacity": 20, "source": source}}
    return [{"name": "T", "conductivity": 0.5, "capacity": 2, "solids": solids, **settings}]


def steered():
    scalars = heat("Q", boundary={"left": {"value": 0}})
    return stream(bodies=disc(), scalars=scalars, controls={"Q": 50}, time={"end": 10})


def test_a_restored_state_goes_on_with_the_same_bits(simulate):
    one, other = simulate(steered()), simulate(steered())
    one.advance(0.2)
    state = one.save()
    one.advance(0.3, controls={"Q": 10})
    other.advance(0.01)
    other.restore(state)
    other.advance(0.3, controls={"Q": 10})
    assert_same_bits(one, other)
    assert np.array_equal(one.field("T"), other.field("T"))


def test_a_field_that_is_set_to_itself_keeps_its_heat(simulate):
    sim = simulate(box(bodies=disc(), scalars=heat("Q"), controls={"Q": 50}, time={"end": 99}))
    sim.advance(0.1)
    sim.controls["Q"] = 0
    sim.set_field("T", sim.field("T"))
    sim.advance(60)
    assert sim.field("T") == pytest.approx(5 * AREA / (3 + 18 * AREA), rel=1e-6)


def test_a_field_that_is_set_holds_in_the_solid_too(simulate):
    sim = simulate(box(bodies=disc(), scalars=heat(), time={"end": 99}))
    sim.advance(0.1)
    x = np.tile((sim.x[1:] + sim.x[:-1]) / 2, (16, 1))
    sim.set_field("T", x)
    assert np.array_equal(sim.field("T"), x)
    sim.advance(60)
    assert sim.field("T") == pytest.approx((2.25 + 18 * AREA * 0.51) / (3 + 18 * AREA), rel=1e-3)
