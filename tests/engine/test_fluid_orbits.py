"""A fluid body orbits, and is orbited, just as the solid one that it was made from."""

import numpy as np
import pytest
from gravity3d.ui.window.session.body_edits import Duplicate, Move
from systems import body

import gravity3d as g3
from gravity3d.engine.orbit_edits import Circularise


def system(**planet):
    return g3.Simulation(
        g3.Scene(
            bodies=[
                body("Sun", 1e4),
                body("Planet", 1, radius=1, orbit={"around": "Sun", "a": 3e3, "e": 0.2}, **planet),
                body("Moon", 0.01, orbit={"around": "Planet", "a": 12, "e": 0.3}),
            ]
        )
    )


@pytest.fixture
def solid():
    return system()


@pytest.fixture
def fluid():
    return system(fluid={"count": 300})


@pytest.mark.parametrize("name", ["Planet", "Moon"])
def test_its_orbits_are_those_of_the_solid(solid, fluid, name):
    wanted, found, row = solid.elements(name), fluid.elements(name), solid.names.index(name)
    assert found.around == wanted.around == fluid.survey()["around"][row]
    for a in (found.a, fluid.orbits().a[row], fluid.survey()["a"][row]):
        assert a == pytest.approx(wanted.a, rel=1e-9)
    assert fluid.orbits("jacobi").a[row] == pytest.approx(solid.orbits("jacobi").a[row], rel=1e-9)
    assert fluid.measure(f"e of {name}") == pytest.approx(wanted.e, rel=1e-9)


def test_a_measurement_over_time_counts_all_of_its_particles(solid, fluid):
    wanted = solid.measure("a of Moon", [0.1, 0.2])
    assert fluid.measure("a of Moon", [0.1, 0.2]) == pytest.approx(wanted, rel=1e-4)


@pytest.mark.parametrize("edit", [Circularise("Planet"), Move("Planet", {"kick": (0, 0, 1)})])
def test_an_edit_of_its_orbit_takes_each_particle_and_the_moon_along_once(solid, fluid, edit):
    before = solid.velocities[1], fluid.velocities[1:]
    solid.apply(edit)
    fluid.apply(edit)
    kick = solid.velocities[1] - before[0]
    assert np.linalg.norm(kick) > 0.1
    assert np.allclose(fluid.velocities[1:] - before[1], kick, atol=1e-9)


def test_it_is_not_duplicated_as_one_particle(fluid):
    with pytest.raises(g3.SceneError, match="Gather it first"):
        fluid.apply(Duplicate(1, 1.0))
