"""A quantity of one body of a run."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...model.errors import SceneError
from ...model.measures import Measure
from ...model.orbits import Floats
from ...model.parents import parents_in
from ...model.quantities.base import Observer, Quantity, Subject
from ...model.quantities.table import QUANTITIES
from ...model.table import BodyTable
from ...model.wholes import States, whole_states
from ..snapshot import Snapshot


def read(quantity: Quantity, subject: Subject) -> Floats:
    """Its values, with NaN where there is none."""
    with np.errstate(all="ignore"):
        values = quantity.read(subject)
    return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True)
class Measurement:
    """A `Measure` whose bodies are ids, and so hold through renamings.

    `around` has those from whose centre of mass it is taken, if any.
    """

    quantity: Quantity
    body: int
    around: tuple[int, ...]
    zoom: bool = False

    @classmethod
    def of(cls, snapshot: Snapshot, measure: Measure) -> Self:
        """If it needs a parent and names none, that is what the body orbits now."""
        bodies, quantity = snapshot.bodies, QUANTITIES[measure.quantity]
        body, *around = (
            bodies.id_of(snapshot.name_now(given)) if isinstance(given, str) else given
            for given in (measure.of, *measure.around)
        )
        if body in around:
            raise SceneError(
                f'Measure "{bodies.name_of(body)}" from another body, not from itself.'
            )
        if quantity.reference == "parent" and not around:
            row = bodies.row(body)
            around = bodies.ids[parents_in(bodies, row, snapshot.G)].tolist()
            if not around:
                raise SceneError(
                    f'"{bodies.names[row]}" orbits nothing. Name a body to measure from.'
                )
        return cls(quantity, body, tuple(dict.fromkeys(around)), measure.zoom)

    @property
    def observed(self) -> bool:
        """Whether it depends on the observer's settings."""
        return self.quantity.reference == "observer"

    def setting(self) -> Measure:
        return Measure(
            quantity=self.quantity.name, of=self.body, around=self.around, zoom=self.zoom
        )

    def title(self, bodies: BodyTable) -> str | None:
        """None if a body is not there."""
        if (rows := self._rows(bodies)) is None:
            return None
        name, *others = bodies.names[rows].tolist()
        names = name + f" {self.quantity.link} " * bool(others) + " + ".join(others)
        return f"{self.quantity.title} of {names}"

    def value(self, snapshot: Snapshot, observer: Observer) -> float:
        """NaN, a gap in a plot, if a body is not there or the orbit has no such element."""
        subject = self._subject(snapshot.bodies, snapshot.G, observer)
        return math.nan if subject is None else float(read(self.quantity, subject)[0])

    def values(self, bodies: BodyTable, states: States, G: float, observer: Observer) -> Floats:
        """The same (T,) for states at many times, which are NaN while a body does not exist."""
        if (subject := self._subject(bodies, G, observer, states)) is None:
            return np.full(len(states[0]), np.nan)
        return read(self.quantity, subject)[:, 0] + 0 * states[0][:, subject.parents].sum(axis=1)

    def pace(self, snapshot: Snapshot, observer: Observer) -> float:
        """How long it can go unread without anything being missed."""
        pace = self.quantity.pace
        if pace is None or not (subject := self._subject(snapshot.bodies, snapshot.G, observer)):
            return math.inf
        with np.errstate(all="ignore"):
            return pace(subject)

    def _rows(self, bodies: BodyTable) -> list[int] | None:
        rows = [row for body in (self.body, *self.around) if (row := bodies.find(body)) is not None]
        return rows if len(rows) > len(self.around) else None

    def _subject(
        self, bodies: BodyTable, G: float, observer: Observer, states: States | None = None
    ) -> Subject | None:
        if (rows := self._rows(bodies)) is None:
            return None
        states = whole_states(bodies, states)
        return Subject(bodies, states, G, np.array(rows[:1]), rows[1:], observer)
