"""The view from a body."""

import math

import gravity3d.ui.render as render
import numpy as np
import pytest
from astropy import units as u
from astropy.coordinates import EarthLocation
from earthly import ECLIPSES, sun_earth_moon
from gravity3d.ui.render import locate, pick
from PIL import Image

import gravity3d as g3

SIZE = 240, 180
AU = 149_597_870.7


def on_earth(latitude, longitude, **more):
    return {"on": "Earth", "latitude": latitude, "longitude": longitude} | more


def within(pixels):
    rows, columns = np.indices(SIZE[::-1]) + 0.5
    return np.hypot(columns - SIZE[0] / 2, rows - SIZE[1] / 2) < pixels


@pytest.mark.parametrize(("date", "latitude", "longitude"), ECLIPSES)
def test_the_moon_covers_the_sun_at_the_time_and_place_of_an_eclipse(
    draw, shot_of, date, latitude, longitude
):
    def sunlit(minutes=0, north=0):
        """The share of the Sun's disc that is bright."""
        scene = sun_earth_moon(date, minutes)
        stand = on_earth(latitude + north, longitude, target="Sun", fov=0.7)
        shot = shot_of(scene, SIZE, stand=stand)
        radius = shot.eye.focal * 695_700 / AU / math.hypot(*scene.expand().positions[1])
        return (draw(shot)[within(radius - 0.5)][:, 0] > 100).mean()

    assert sunlit() == 0
    assert min(sunlit(minutes=-5), sunlit(minutes=5), sunlit(north=2), sunlit(north=-2)) > 0.002
    assert sunlit(minutes=120) == 1


def test_totality_has_a_corona_in_a_dusk_sky(draw, shot_of):
    date, *place = ECLIPSES[1]
    stand = on_earth(*place, target="Sun", fov=2)
    total, day = (
        draw(shot_of(sun_earth_moon(date, minutes), SIZE, stand=stand, sky="stars"))
        for minutes in (0, 120)
    )
    moon = 90 * 0.283  # its radius in pixels
    assert total[within(moon - 1)].max() < 70
    assert total[within(moon + 3) & ~within(moon + 1)].mean() > 120
    assert total[0, 0].sum() < 0.6 * day[0, 0].sum()


@pytest.mark.parametrize(("fov", "shift"), [(2, 45), (60, 0)])
def test_a_long_lens_keeps_its_target_clear_of_a_card(shot_of, fov, shift):
    date, *place = ECLIPSES[1]
    scene, stand = sun_earth_moon(date), on_earth(*place, target="Sun", fov=fov)
    shot = shot_of(scene, SIZE, stand=stand, extras=render.Extras(covered=(0, 0, 100, 80)))
    (sun,) = locate(shot, scene.expand().positions[0])
    assert sun == pytest.approx(np.divide(SIZE, 2) + np.array([shift, 0]), abs=0.1)


def test_a_latitude_is_geodetic(shot_of):
    scene = sun_earth_moon(ECLIPSES[0][0])
    point = shot_of(scene, stand=on_earth(50, 10)).standpoint
    offset, pole = (point.position - scene.expand().positions[1]) * AU, scene.bodies[1].pole
    x, y, z = (part.to_value(u.km) for part in EarthLocation(lon=10, lat=50).geocentric)
    assert (np.linalg.norm(offset), offset @ pole) == pytest.approx((math.hypot(x, y, z), z))


@pytest.mark.parametrize(
    ("date", "azimuth", "elevation"),
    [("2027-06-21 12:03", 180, 61.96), ("2027-12-22 11:59:30", 180, 15.08),
     ("2027-03-20 18:08:30", 270, 0)],
)  # fmt: skip
def test_the_sun_stands_over_greenwich_as_the_seasons_say(shot_of, date, azimuth, elevation):
    """At noon it is 90° less the latitude high, give or take 23.44°. At an equinox it sets west."""
    point = shot_of(sun_earth_moon(date), stand=on_earth(51.48, 0, target="Sun")).standpoint
    assert (point.azimuth, point.elevation) == pytest.approx((azimuth, elevation), abs=0.1)


def test_the_ground_is_below_a_level_horizon_and_east_is_left_of_south(draw, shot_of):
    scene = sun_earth_moon("2027-12-22 10:00")
    shot = shot_of(scene, SIZE, sky="stars", stand=on_earth(51.48, 0, elevation=0))
    pixels = draw(shot)
    assert (pixels[:88, -20:, 2] > pixels[:88, -20:, 1]).all()  # blue
    assert (pixels[105:, :, 2] < pixels[105:, :, 1]).all()
    assert locate(shot, (0, 0, 0))[0, 0] < 60  # the morning sun


def test_the_moon_has_its_true_size_and_phase_from_the_centre_of_earth(draw, shot_of):
    scene = sun_earth_moon("2024-04-15 19:14")  # first quarter
    shot = shot_of(scene, SIZE, stand={"on": "Earth", "target": "Moon", "fov": "40 arcmin"})
    lit = draw(shot).max(axis=2) > 45
    _, earth, moon = scene.expand().positions
    radius = shot.eye.focal * 1737.4 / AU / np.linalg.norm(moon - earth)
    assert lit.sum() == pytest.approx(math.pi * radius**2 / 2, rel=0.12)
    assert lit[:, 120:].sum() > 0.9 * lit.sum()  # waxing, with north up
    assert pick(shot, 120, 90) == 2


def test_an_inset_is_the_same_view_in_a_corner_of_the_camera_s(draw, shot_of):
    scene, stand = sun_earth_moon("2024-04-20"), {"on": "Earth", "target": "Moon", "fov": 1}
    shot = shot_of(scene, (480, 360), stand=stand | {"inset": True}, bloom=1)
    left, top, right, bottom = shot.corner.box
    pixels = draw(shot)
    alone = shot_of(scene, (right - left, bottom - top), scale=0.85, stand=stand, bloom=1)
    assert np.array_equal(pixels[top:bottom, left:right], draw(alone))
    x, y = locate(shot, (0, 0, 0))[0].astype(int)  # the Sun, which the camera is aimed at
    assert x < left - 50
    assert pixels[y, x].min() > 200
    assert np.abs(draw(shot, (300, 0, 180, 100)) - pixels[:100, 300:]).max() <= 1


def test_a_trail_seen_from_the_centre_is_the_path_across_the_sky():
    """Around opposition an outer planet goes backwards."""
    planets = [("Home", 1), ("Outer", 1.52)]
    bodies = [
        g3.Body(name, mass=0, orbit={"around": "Star", "a": a, "true_anomaly": -57.3 * a**-1.5})
        for name, a in planets
    ]
    sim = g3.Simulation(g3.Scene(bodies=[g3.Body("Star", mass=1), *bodies]))
    sim.trails.keep()
    sim.advance_to(2)
    snapshot = sim.snapshot(g3.View(stand={"on": "Home"}, trail=2))
    x, y, _ = (snapshot.tracks.points[2] - sim["Home"].position).T
    onward = np.diff(np.arctan2(y, x)) > 0
    assert onward[[0, -1]].all()
    assert np.count_nonzero(np.diff(onward)) == 2


def test_an_export_stands_on_whatever_swallowed_its_body(tmp_path):
    bodies = [
        g3.Body("Big", mass=1, radius=0.2),
        g3.Body("Small", mass=0.01, radius=0.1, position=(1, 0, 0)),
        g3.Body("Far", kind="star", mass=1e-6, radius=5, position=(0, 100, 0), color="red"),
    ]
    view = {"sky": "black", "bloom": 0, "overlays": [], "lensing": 0}
    view["stand"] = {"on": "Small", "target": "Far", "fov": 10}
    scene = g3.Scene(bodies=bodies, view=view, physics={"collisions": "merge"})
    render(scene, tmp_path / "still.png", size=(48, 48), at=2)
    render(scene, tmp_path / "film.png", size=(48, 48), at=0, until=2, seconds=2, fps=1)
    assert g3.load(tmp_path / "still.png").view.stand.on == "Big"
    for path in tmp_path.glob("*.png"):
        assert np.asarray(Image.open(path))[24, 15:33, 0].min() > 150


@pytest.mark.parametrize(
    ("stand", "message"),
    [
        ({"on": "Erth"}, 'view.stand.on: no body named "Erth". Did you mean "Earth"'),
        ({"on": "Earth", "target": "Mun"}, 'view.stand.target: no body named "Mun"'),
        ({"on": "Earth", "target": "Earth"}, "view.stand: target: must be another body"),
        ({"on": "Earth", "latitude": 91}, "view.stand.latitude: must be less"),
        ({"target": "Sun"}, "view.stand.on: is missing"),
    ],
)
def test_a_bad_stand_is_refused_by_its_key(stand, message):
    with pytest.raises(g3.SceneError, match=message):
        sun_earth_moon("2027-01-01").replace(view={"stand": stand})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("place", [{}, {"latitude": 90, "elevation": -90}, {"longitude": 0}])
@pytest.mark.parametrize("on", ["Hole", "Point", "Star"])
def test_one_can_stand_on_anything(draw, shot_of, on, place, theme):
    bodies = [
        {"name": "Hole", "kind": "black-hole", "mass": 1, "disk": True},
        {"name": "Point", "mass": 0, "radius": 0, "position": (40, 0, 0)},
        {"name": "Star", "kind": "star", "mass": 0.01, "radius": 2, "position": (-40, 0, 0)},
    ]
    overlays = ["labels", "constellations", "trails", "sheet", "forces"]
    stand = {"on": on, "elevation": 0} | place
    pixels = draw(
        shot_of(bodies, (64, 48), stand=stand, sky="stars", theme=theme, overlays=overlays)
    )
    assert pixels.std() > 0
