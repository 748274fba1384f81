"""Kepler orbits: elements to states and back, for ellipses, parabolas and hyperbolas.

Angles are in degrees. The functions that make states take numbers or arrays alike.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_Z = np.array([0.0, 0.0, 1.0])


def plane_axes(i: ArrayLike, node: ArrayLike, periapsis: ArrayLike) -> tuple[Floats, Floats]:
    """Unit vectors towards periapsis and a quarter turn ahead of it, each (..., 3)."""
    angles = np.radians(np.broadcast_arrays(i, node, periapsis))
    (ci, cn, cp), (si, sn, sp) = np.cos(angles), np.sin(angles)
    towards = np.stack([cn * cp - sn * sp * ci, sn * cp + cn * sp * ci, sp * si], axis=-1)
    ahead = np.stack([-cn * sp - sn * cp * ci, -sn * sp + cn * cp * ci, cp * si], axis=-1)
    return towards, ahead


def stumpff(z: Floats) -> tuple[Floats, Floats]:
    """c2(z) and c3(z): a series near zero, where the closed forms cancel."""
    small = np.abs(z) < 0.5
    safe = np.where(small, 1.0, z)
    root = np.sqrt(np.abs(safe))
    c2 = (1 - np.where(safe > 0, np.cos(root), np.cosh(root))) / safe
    c3 = (root - np.where(safe > 0, np.sin(root), np.sinh(root))) / (safe * root)
    s2 = s3 = np.ones_like(z)
    for k in range(7, 0, -1):
        s2 = 1 - z * s2 / ((2 * k + 1) * (2 * k + 2))
        s3 = 1 - z * s3 / ((2 * k + 2) * (2 * k + 3))
    return np.where(small, s2 / 2, c2), np.where(small, s3 / 6, c3)


def mean_motion(gm: Any, q: Any, e: Any) -> Any:
    """Radians of mean anomaly per unit time. A parabola uses Barker's M = D + D³/3."""
    return np.sqrt(gm / q**3 * np.where(e == 1, 0.5, np.abs(1 - e) ** 3))


def state_at_time(
    gm: Any, q: Any, e: Any, i: Any, node: Any, periapsis: Any, since_periapsis: Any
) -> tuple[Floats, Floats]:
    """Position and velocity relative to the parent, a given time after periapsis.

    q is the periapsis distance and gm is G times the sum of both masses. Kepler's equation is
    solved in the universal anomaly, so that nothing special happens near e = 1.
    """
    gm, q, e, time = (np.asarray(value, dtype=float) for value in (gm, q, e, since_periapsis))
    speed = np.sqrt(gm / q)
    tau, alpha = np.broadcast_arrays(time * speed / q, 1 - e)  # in units where gm = q = 1
    with np.errstate(all="ignore"):
        root = np.sqrt(np.abs(alpha))
        period = 2 * np.pi / root**3
        tau = np.where(alpha > 0, tau - period * np.round(tau / period), tau)
        goal = np.abs(tau)
        # tau(s) = s + e s³ c3 is convex, so Newton's method converges from any upper bound.
        open_bound = np.arcsinh(goal * root) / root
        s = np.fmin(goal, np.cbrt(np.pi**2 * goal / e))
        s = np.fmin(s, np.where(alpha > 0, np.pi / root, open_bound))
    for _ in range(100):
        c2, c3 = stumpff(alpha * s * s)
        step = (s + e * s**3 * c3 - goal) / (1 + e * s * s * c2)
        s = s - step
        if not np.any(np.abs(step) > 1e-14 * s):
            break
    s = np.copysign(s, tau)
    c2, c3 = stumpff(alpha * s * s)
    g1, g2, h = s * (1 - alpha * s * s * c3), s * s * c2, np.sqrt(1 + e)
    rate = speed / (1 + e * g2)
    in_plane = q * (1 - g2), q * h * g1, -rate * g1, rate * h * (1 - alpha * g2)
    return _to_space(in_plane, i, node, periapsis)


def state_at_anomaly(
    gm: Any, q: Any, e: Any, i: Any, node: Any, periapsis: Any, true_anomaly: Any
) -> tuple[Floats, Floats]:
    """Position and velocity relative to the parent at a true anomaly."""
    cos, sin = np.cos(np.radians(true_anomaly)), np.sin(np.radians(true_anomaly))
    latus = q * (1 + e)
    r, speed = latus / (1 + e * cos), np.sqrt(gm / latus)
    return _to_space((r * cos, r * sin, -speed * sin, speed * (e + cos)), i, node, periapsis)


def _to_space(in_plane: tuple[Any, ...], *angles: Any) -> tuple[Floats, Floats]:
    towards, ahead = plane_axes(*angles)
    x, y, vx, vy = (np.asarray(part)[..., None] for part in in_plane)
    return x * towards + y * ahead, vx * towards + vy * ahead


@dataclass(frozen=True)
class Elements:
    """An osculating orbit. A hyperbola has a < 0 and a parabola a = inf; neither has a period."""

    around: str | tuple[str, ...]  # several names for their centre of mass
    a: float
    q: float
    e: float
    i: float
    node: float
    periapsis: float
    mean_anomaly: float
    true_anomaly: float
    period: float | None

    @property
    def parents(self) -> tuple[str, ...]:
        return (self.around,) if isinstance(self.around, str) else self.around

    def curve(self, count: int = 256, reach: float = math.inf) -> Floats:
        """Points along the conic, relative to the parent, no farther from it than `reach`."""
        if self.q == 0:  # a straight fall
            return np.zeros((count, 3))
        latus = self.q * (1 + self.e)
        if self.e >= 1:
            reach = min(reach, 1e4 * self.q)
        last = math.acos(np.clip((latus / reach - 1) / max(self.e, 1e-300), -1, 1))
        anomalies = np.linspace(-last, last, count)
        if self.e < 1:  # even steps of eccentric anomaly keep the far end smooth
            ratio = math.sqrt((1 + self.e) / (1 - self.e))
            halves = np.linspace(-1, 1, count) * math.atan(math.tan(last / 2) / ratio)
            anomalies = 2 * np.arctan2(ratio * np.sin(halves), np.cos(halves))
        angles = self.i, self.node, self.periapsis, np.degrees(anomalies)
        return state_at_anomaly(1.0, self.q, self.e, *angles)[0]


class Conic(NamedTuple):
    """The size and shape of any number of orbits."""

    a: Floats  # negative for a hyperbola, and infinite for a parabola
    e: Floats
    periapsis: Floats  # the least distance
    apoapsis: Floats  # the greatest; infinite for an open orbit
    towards: Floats  # (..., 3), the eccentricity vector


def conic_of(gm: Any, x: Floats, v: Floats) -> Conic:
    """The orbits through positions and velocities (..., 3) relative to their parents."""
    r, spin = np.sqrt(np.vecdot(x, x)), _cross(x, v)
    with np.errstate(all="ignore"):
        inverse_r = np.where(r > 0, 1 / r, 0.0)
        fast, outward = np.vecdot(v, v) / gm, np.vecdot(x, v) / gm
        towards = (fast - inverse_r)[..., None] * x - outward[..., None] * v
        a, e = 1 / (2 * inverse_r - fast), np.sqrt(np.vecdot(towards, towards))
        periapsis = np.vecdot(spin, spin) / gm / (1 + e)
        return Conic(a, e, periapsis, np.where(a > 0, a * (1 + e), np.inf), towards)


def hill_radius(distance: Any, mass: Any, central_mass: Any) -> Any:
    """How far a mass holds its own against the tide of a far heavier one at a distance."""
    return distance * np.cbrt(mass / (3 * central_mass))


@dataclass(frozen=True, eq=False)
class Orbits:
    """Osculating orbits as arrays, with one value for each body: (N,), or (T, N) for samples.

    All are NaN for a body that has nothing to orbit.

    Attributes
    ----------
    a, q : ndarray
        The semi-major axis, negative for a hyperbola, and the periapsis distance, in the scene's
        units.
    e : ndarray
        The eccentricity.
    i, node, periapsis, mean_anomaly, true_anomaly : ndarray
        In degrees, from the x-y plane and the x axis.
    period : ndarray
        In the scene's units. It is infinite for an open orbit.
    """

    a: Floats
    q: Floats
    e: Floats
    i: Floats
    node: Floats
    periapsis: Floats
    mean_anomaly: Floats
    true_anomaly: Floats
    period: Floats


def orbits_through(gm: Any, x: Floats, v: Floats) -> Orbits:
    """The orbits through positions and velocities (..., 3) relative to their parents."""
    r = lengths(x)
    gm = np.where((gm > 0) & (r > 0), gm, np.nan)
    conic, spin = conic_of(gm, x, v), _cross(x, v)
    if (straight := lengths(spin) == 0).any():  # it lies in every plane through its line
        upright = np.where(x[..., :2].any(-1, keepdims=True), _cross(x, _cross(_Z, x)), [0, -1, 0])
        spin = np.where(straight[..., None], upright, spin)
    with np.errstate(all="ignore"):
        (nx, ny, nz), e, inverse_a = _parts(spin) * (gm / gm / lengths(spin)), conic.e, 1 / conic.a
        tilt = np.sqrt(nx * nx + ny * ny)
        flat = tilt <= 1e-14
        cos, sin = np.where(flat, 1.0, -ny / tilt), np.where(flat, 0.0, nx / tilt)

        def from_node(vectors: Floats) -> Floats:
            p, q, s = _parts(vectors)
            ahead = nz * (q * cos - p * sin) + s * (nx * sin - ny * cos)
            return np.arctan2(ahead, p * cos + q * sin)

        periapsis = np.where(e <= 1e-13, 0.0, from_node(conic.towards))
        anomaly = from_node(x) - periapsis
        radial = np.vecdot(x, v) * np.sqrt(abs(inverse_a) / gm)  # e sin E, or e sinh H
        eccentric = np.arctan2(radial, 1 - r * inverse_a)
        if (nearly_round := e <= 1e-4).any():  # both of those are then mostly round-off
            exact = np.arctan2(np.sqrt(1 - e * e) * np.sin(anomaly), e + np.cos(anomaly))
            eccentric = np.where(nearly_round, exact, eccentric)
        mean = _turn(eccentric - radial)
        if (unbound := inverse_a <= 0).any():
            half = np.tan(anomaly / 2)
            opened = np.where(inverse_a < 0, radial - np.arcsinh(radial / e), half + half**3 / 3)
            mean = np.where(unbound, np.degrees(opened), mean)
        return Orbits(
            a=conic.a,
            q=conic.periapsis,
            e=e,
            i=np.degrees(np.arctan2(tilt, nz)),
            node=_turn(np.arctan2(sin, cos)),
            periapsis=_turn(periapsis),
            mean_anomaly=mean,
            true_anomaly=_turn(anomaly),
            period=np.where(unbound, np.inf, math.tau * conic.a * np.sqrt(conic.a / gm)),
        )


def elements_of(
    gm: float, position: ArrayLike, velocity: ArrayLike, around: str | tuple[str, ...] = ""
) -> Elements:
    """The orbit through a position and velocity relative to the parent."""
    orbit = orbits_through(gm, np.asarray(position, float), np.asarray(velocity, float))
    values: dict[str, Any] = {name: float(value) for name, value in vars(orbit).items()}
    if orbit.period == np.inf:
        values["period"] = None
    return Elements(around, **values)


def _parts(vectors: Floats) -> Floats:
    return vectors.transpose(-1, *range(vectors.ndim - 1))


def _cross(a: Floats, b: Floats) -> Floats:
    """It is far quicker than `np.cross`."""
    (p, q, r), (s, t, u) = _parts(a), _parts(b)
    return np.stack([q * u - r * t, r * s - p * u, p * t - q * s], axis=-1)


def lengths(vectors: np.ndarray) -> Floats:
    """Along the last axis. It is far quicker than `np.linalg.norm`."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit_vectors(vectors: np.ndarray) -> Floats:
    """Along the last axis. A zero vector stays zero."""
    return vectors / (lengths(vectors)[..., None] + 1e-300)


def _turn(radians: Floats) -> Floats:
    """Degrees from 0 up to 360, of an angle within a turn; round-off just below zero stays zero."""
    degrees = np.degrees(radians)
    degrees = np.where(degrees < 0, degrees + 360, degrees)
    return np.where(degrees > 360 - 1e-12, 0.0, degrees)


def dominant_body(position: ArrayLike, masses: Floats, positions: Floats) -> int | None:
    """The row of the body with the strongest tide at a point: its Hill sphere holds it."""
    found = tides(masses, positions - np.asarray(position))
    return int(np.argmax(found)) if found.any() else None


def tides(masses: Floats, offsets: Floats) -> Floats:
    """m / r³, for offsets (..., 3). It is 0 for a body at the very place."""
    distances = lengths(offsets)
    cubes = distances * distances * distances
    return np.divide(masses, cubes, out=np.zeros(cubes.shape), where=cubes > 0)


def parent_of(row: int, masses: Floats, positions: Floats) -> int | None:
    """The body about which another orbits: the dominant one among those not far lighter.

    The heaviest body has a parent only if it has a companion of comparable mass.
    """
    heavier = masses >= masses[row]
    heavier[row] = False
    if not heavier.any():
        heavier = masses >= 0.05 * masses[row]
    return dominant_body(positions[row], masses * heavier, positions)
