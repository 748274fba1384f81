"""The card in the corner of the scene, while a spacecraft is selected."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QPoint

from gravity3d.model.body import Burn
from gravity3d.model.settings import describe
from gravity3d.model.table import BodyTable

from ...shell.context import AppContext
from ...shell.notices import MARGIN
from ...timers import timer
from ...widgets.basics import Card, button, column, holder, icon_button, label, row
from ...widgets.dialogs import plain
from ...widgets.forms.choices import ChoiceField, ListField
from ...widgets.forms.fields import MomentField, NumberField
from ...widgets.forms.form import captioned
from .nodes import PARTS
from .pilot import Pilot

WIDTH, CAPTIONS = 272, 68
MOST_TARGETS = 100
_WHEN = {
    None: "At a time",
    "periapsis": "At periapsis (nearest)",
    "apoapsis": "At apoapsis (farthest)",
}
_TURNS = {1: "1 orbit", 3: "3 orbits", 10: "10 orbits", 30: "30 orbits"}


def targets(bodies: BodyTable, craft: int | None, chosen: int | None) -> dict[int | None, str]:
    """The bodies that are listed singly, and the chosen one whatever it is."""
    rows = bodies.is_individual.nonzero()[0][:MOST_TARGETS].tolist()
    rows += [] if chosen is None or chosen not in bodies.ids else [bodies.row(chosen)]
    return {int(bodies.ids[k]): str(bodies.names[k]) for k in rows if bodies.ids[k] != craft}


class FlightCard(Card):
    def __init__(self, app: AppContext, pilot: Pilot, plan: Callable[[], object]) -> None:
        super().__init__(app.viewport)
        self._viewport, self._session, self._pilot = app.viewport, app.session, pilot
        self.total = label(tip="The sizes of its burns, added up")
        self.outlook = label(role="muted", wrap=True)
        self.target, self.turns, self.burn = ListField(), ChoiceField(_TURNS), ListField()
        self.target.committed.connect(pilot.set_target)
        self.turns.committed.connect(pilot.set_turns)
        self.turns.setToolTip(plain("How far the course is shown beyond the last burn"))
        self.burn.committed.connect(pilot.choose)
        self.burn.setAccessibleName("Burn")
        self.when, self.time = ChoiceField(_WHEN), MomentField(app.session)
        self.when.committed.connect(pilot.set_apsis)
        self.time.committed.connect(pilot.change_burn)
        self.parts = {part: NumberField(app.session, "velocity", digits=5) for part in PARTS}
        helps = {setting.name: setting.help for setting in describe(Burn)}
        for part, field in self.parts.items():
            field.setToolTip(plain(helps[part]))
            field.committed.connect(partial(self._set_part, part))
        for field in (self.time, *self.parts.values()):
            field.refused.connect(app.refuse)
        fields = {part.capitalize(): field for part, field in self.parts.items()}
        self._rows = captioned({"When": self.when, "Time": self.time} | fields, CAPTIONS)
        self._editor = holder(self._rows)
        self.go = icon_button("mdi6.fast-forward", "Go to just before this burn", self._go)
        self.delete = icon_button("mdi6.delete-outline", "Delete this burn", pilot.delete_burn)
        self._burns = holder(row((self.burn, 1), self.go, self.delete))
        add = button("Add a burn", pilot.add_burn, "Or click on the dashed course")
        actions = row(add, (button("Plan a transfer to…", plan), 1))
        view = captioned({"Target": self.target, "Look ahead": self.turns}, CAPTIONS)
        parts = self.total, self._burns, self._editor, view, self.outlook, actions
        self.setLayout(column(*parts, margin=8))
        self.setFixedWidth(WIDTH)
        self.stackUnder(app.viewport.loading_overlay)
        app.viewport.add_card(self)
        self.hide()
        self._soon = timer(self, self.refresh)
        pilot.changed.connect(self._follow)
        app.viewport.resized.connect(self._follow)
        app.session.viewing.display_changed.connect(self._follow)

    def refresh(self) -> None:
        pilot, now, text = self._pilot, self._session.snapshot, self._session.viewing.display.text
        craft = now.row_of(pilot.craft) if self._session.viewing.view.stand is None else None
        if craft is None:
            self.hide()
            return
        burns, chosen = pilot.burns, pilot.chosen
        sizes = [event.burn.size for event in burns if event.burn]
        used, planned = (text(v, "velocity") for v in (now.bodies.delta_vs[craft], sum(sizes)))
        if not now.bodies.delta_vs[craft]:
            used = "none"
        self.total.setText(f"Δv: {used} used" + f", {planned} planned" * bool(burns))
        entries: dict[int | None, str] = {
            None: f"{len(burns)} burn{'s' * (len(burns) > 1)} to come"
        }
        for index, size in enumerate(sizes):
            wait = pilot.time_of(index) - now.time
            soon = f"in {text(wait, 'time', 3)}" if wait > 0 else "now"
            entries[index] = f"{index + 1}: {text(size, 'velocity', 3)}, {soon}"
        self.burn.offer(entries, chosen)
        self._burns.setVisible(bool(burns))
        burn = burns[chosen].burn if chosen is not None and chosen < len(burns) else None
        for part in (self._editor, self.go, self.delete):
            part.setVisible(burn is not None)
        if burn is not None and chosen is not None:
            self.when.show_value(burn.apsis)
            self.time.show_value(burns[chosen].at)
            self._rows.setRowVisible(self.time, burn.apsis is None)
            units = self._session.viewing.display.suited(self._typical_speed(), "velocity")
            for name, field in self.parts.items():
                field.shared_units = units
                field.show_value(getattr(burn, name))
        met = pilot.approach if pilot.target is None else None
        guess = now.bodies.find(met.target) if met else None
        auto = "Automatic" if guess is None else f"Automatic ({now.bodies.names[guess]})"
        self.target.offer(
            {None: auto} | targets(now.bodies, pilot.craft, pilot.target), pilot.target
        )
        self.turns.show_value(pilot.turns)
        self.outlook.setText(self._outlook())
        self.show()
        for widget in (self._editor, self):
            if (layout := widget.layout()) is not None:
                layout.activate()
        self.resize(WIDTH, self.heightForWidth(WIDTH))
        self.move(
            self._viewport.rect().bottomRight() - QPoint(MARGIN, MARGIN) - self.rect().bottomRight()
        )

    def _typical_speed(self) -> float:
        """The craft's own, so that the unit of a burn holds still as it grows from nothing."""
        now = self._session.snapshot
        return float(abs(now.bodies.velocities[now.bodies.row(self._pilot.name)]).sum())

    def _outlook(self) -> str:
        pilot, now, text = self._pilot, self._session.snapshot, self._session.viewing.display.text
        course, met = pilot.course, pilot.approach
        if course is None or not (course.complete or pilot.plotter.idle):
            return "" if pilot.plotter.idle else "Working out the course…"
        if course.ending:
            return f"In {text(max(course.times[-1] - now.time, 0), 'time', 3)}: {course.ending}"
        if met is not None and met.time >= now.time:
            wait = text(met.time - now.time, "time")
            return f"Closest: {text(met.distance, 'length')}, in {wait}"
        if pilot.target is not None:
            return "It comes no nearer on this course."
        return "Click on the dashed course to add a burn."

    def _follow(self) -> None:
        if not self._session.playback.playing or self._pilot.craft is None:
            self.refresh()
        elif not self._soon.isActive():
            self._soon.start(200)

    def _set_part(self, part: str, value: float) -> None:
        self._pilot.change_burn(**{part: value})

    def _go(self) -> None:
        if self._pilot.chosen is not None:
            self._pilot.go_to(self._pilot.time_of(self._pilot.chosen))
