import av
import numpy as np
import pytest
from gravity3d.ui import render
from gravity3d.ui.render import Offscreen
from gravity3d.ui.window.features.conserved import ConservedPlots
from gravity3d.ui.window.features.film.export_form import ExportForm
from gravity3d.ui.window.features.film.keyframe_dialog import TargetField
from gravity3d.ui.window.features.plots.plot import TimePlot
from gravity3d.ui.window.features.timeline.bar import Timeline
from gravity3d.ui.window.widgets.forms.dialog import FormDialog
from PIL import Image
from PyQt6.QtCore import QPoint
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog, QLineEdit, QToolButton

import gravity3d as g3
from gravity3d.engine.edits import Update


@pytest.fixture(autouse=True)
def small_view(window):
    """Software OpenGL takes its time by the pixel."""
    window.viewport.setFixedSize(400, 240)


def fill_in(user, action, kind=None, **texts):
    user.trigger(action)
    form = user.dialog(FormDialog).findChild(ExportForm)
    if kind:
        user.choose(form.format, kind)
    for name, text in texts.items():
        user.type_into(form.form.fields[name], str(text), enter=False)
        form.form.fields[name].commit()
    user.press_button("OK")


def start_into(user, path):
    """Answer the file dialog, without waiting for the work to end."""
    dialog = user.dialog(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def decode(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def drag_sky(user, by):
    user.drag(QPoint(100, 15), QPoint(100 + by, 15))


def test_a_saved_picture_is_the_view_enlarged_and_opens_again(window, user, session, tmp_path):
    session.viewing.set_view(overlays=["trails"])  # letters are hinted anew for each size
    user.run_to(1.5)
    drag_sky(user, 90)
    camera = session.viewing.camera
    with Offscreen() as offscreen:  # the live picture may be at a lower quality
        seen = offscreen.render(window.viewport.shot())
    fill_in(user, "Save picture", supersample=1)
    user.choose_file(tmp_path / "view.png")
    with Image.open(tmp_path / "view.png") as picture:
        assert (picture.mode, picture.size) == ("RGB", (2 * seen.shape[1], 2 * seen.shape[0]))
        wrong = np.abs(np.array(picture.reduce(2), int) - seen).max(axis=2) > 60
    assert wrong.sum() < 0.05 * (seen.max(axis=2) > 60).sum()
    user.open("figure-eight")
    window.documents.open(tmp_path / "view.png")
    user.wait_until(lambda: session.scene.title == "Small")
    assert (session.scene.time, session.viewing.camera) == (1.5, camera)


@pytest.mark.parametrize("export", ["picture", "plot", "run"])
def test_no_export_replaces_the_open_file(window, user, session, tmp_path, export):
    path = tmp_path / ("opened.h5" if export == "run" else "opened.png")
    g3.save(session.scene, path) if export == "run" else render(session.scene, path, size=(32, 32))
    before = path.read_bytes()
    window.documents.open(path)
    user.wait_until(lambda: window.documents.path == path)
    user.run_to(1.0)
    if export == "picture":
        fill_in(user, "Save picture")
    elif export == "run":
        user.trigger("Export the run so far")
    else:
        window.findChild(TimePlot).ask_and_save(window)
    user.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.choose_file(path)
    user.wait_until(user.notices)
    assert path.read_bytes() == before
    assert "is the input" in user.notices()[0]


def test_a_cancelled_export_of_the_run_says_where_its_rows_are(window, user, tmp_path):
    user.run_to(2000.0)
    user.trigger("Export the run so far")
    start_into(user, tmp_path / "rows.csv")
    user.wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob("*.csv")))
    window.tasks._cancel_newest()
    user.wait_until(user.notices)
    assert user.notices()[0].startswith(f"{tmp_path / 'rows.csv'} holds the run up to t = ")


def test_a_picture_is_copied_to_the_clipboard(window, user):
    user.key("Ctrl+Shift+C")
    assert QGuiApplication.clipboard().image().width() == 2 * window.viewport.shot().size[0]


def test_the_window_s_film_is_python_s_and_leaves_the_run_alone(user, session, tmp_path):
    user.run_to(1.0)
    before = session.snapshot
    fill_in(user, "Export film", width=160, height=120, seconds=1, fps=5, title="Ours")
    user.choose_file(tmp_path / "window.mp4")
    assert user.notices() == [f"Saved {tmp_path / 'window.mp4'}"]
    assert [frame.shape for frame in decode(tmp_path / "window.mp4")] == [(120, 160, 3)] * 5
    render(session.scene, tmp_path / "python.mp4", at=1.0)  # the settings are in the scene now
    assert (tmp_path / "window.mp4").read_bytes() == (tmp_path / "python.mp4").read_bytes()
    user.run_to(1.0)
    assert (session.snapshot.bodies, session.snapshot.span) == (before.bodies, before.span)


def test_numbered_frames_are_replaced_only_when_the_user_agrees(user, tmp_path):
    (old := tmp_path / "a-0001.png").write_bytes(b"yesterday")
    for answer in ("Cancel", "Replace the frames"):
        assert old.read_bytes() == b"yesterday"
        fill_in(user, "Export film", "Numbered PNGs", width=32, height=32, seconds=1, fps=1)
        user.choose_file(tmp_path / "a.png")
        user.press_button(answer)
    assert old.read_bytes().startswith(b"\x89PNG")


def test_an_odd_size_is_refused_in_the_dialog(user):
    fill_in(user, "Export film", width=161)
    assert "even width and height" in user.dialog(FormDialog).error.text()


def test_a_ten_hour_8k_gif_is_refused_in_the_dialog(user):
    fill_in(user, "Export film", "GIF", width=7680, height=4320, seconds=36_000)
    assert "limit for GIF at 7680x4320" in user.dialog(FormDialog).error.text()


def test_the_window_works_during_an_export_and_can_cancel_it(window, user, session, tmp_path):
    path = tmp_path / "films" / "old.mp4"
    path.parent.mkdir()
    fill_in(user, "Export film", width=64, height=48, seconds=30_000)
    start_into(user, path)
    path.write_bytes(b"yesterday")
    user.wait_until(lambda: "left" in window.tasks._text.text())
    assert len(list(path.parent.glob("*.mp4"))) == 2  # the new film grows beside the old
    session.playback.play()
    user.wait_until(lambda: session.snapshot.time > 0.2)
    session.playback.pause()
    user.click(window.tasks.findChild(QToolButton))
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"yesterday"]
    assert user.notices() == []


def test_a_turntable_takes_one_click_and_a_name(user, session, tmp_path):
    session.set_metadata("Small", film={"width": 96, "height": 64, "seconds": 0.4, "fps": 10})
    user.trigger("Export turntable")
    user.choose_file(tmp_path / "turn.gif")
    assert len(decode(tmp_path / "turn.gif")) == 4


def test_keyframes_are_set_previewed_saved_and_filmed(window, user, session, tmp_path):
    user.run_to(0.5)
    first = session.viewing.camera
    user.key("K")
    user.run_to(1.5)
    drag_sky(user, 120)
    user.wheel(3)
    last = session.viewing.camera
    user.key("K")
    film = session.scene.film
    assert (film.start, [key.at for key in film.keyframes]) == (0.5, [0, 0.5])  # at speed 2

    assert [flag.time for flag in window.findChild(Timeline).track.flags["film"]] == [0.5, 1.5]

    page = window.panels.parameters.page("Film")
    user.click(page.keys.viewport(), page.keys.visualItemRect(page.keys.item(0)).center())
    assert (session.snapshot.time, session.viewing.camera) == (0.5, first)
    seen = []
    session.viewing.camera_changed.connect(
        lambda: seen.append((session.snapshot.time, session.viewing.camera))
    )
    user.key("Shift+K")
    user.wait_until(lambda: not user.action("Preview film").isChecked())
    user.settle()
    assert seen[-2:] == [(1.5, last), (0.5, first)]

    user.run_to(3.0)
    fill_in(user, "Export film", "Numbered PNGs", width=96, height=64, fps=6)
    user.choose_file(tmp_path / "window.png")
    window.documents.save_to(tmp_path / "film.toml")
    user.settle()
    render(tmp_path / "film.toml", tmp_path / "again-####.png")
    assert g3.load(tmp_path / "film.toml").film.keyframes == film.keyframes
    made, again = (sorted(tmp_path.glob(f"{name}-*")) for name in ("window", "again"))
    assert len(made) == 3
    assert [path.read_bytes() for path in made] == [path.read_bytes() for path in again]

    for _ in range(3):
        user.key("Ctrl+Z")
    assert session.scene.film.keyframes == ()


def test_a_film_with_edits_and_a_renaming_is_the_same_from_the_file(
    window, user, session, tmp_path
):
    window.viewport.follow(1)
    user.key("K")
    user.run_to(0.4)
    session.edit(Update("Inner", {"kick": [0, 0, 0.6], "radius": 0.2}))
    user.run_to(1.0)
    user.key("K")
    session.edit(Update("Inner", {"name": "Hermes"}))
    session.edit(Update("Outer", {"name": "Inner"}))
    user.settle()
    assert [key.target for key in session.scene.film.keyframes] == ["Hermes"] * 2
    fill_in(user, "Export film", "Numbered PNGs", width=96, height=64, fps=8)
    user.choose_file(tmp_path / "window.png")
    made = [path.read_bytes() for path in sorted(tmp_path.glob("window-*"))]
    assert len(set(made)) == 4
    page = window.panels.parameters.page("Film")
    for name in ("end", "keyframe"):
        window.documents.save_to(tmp_path / f"{name}.toml")
        user.settle()
        render(tmp_path / f"{name}.toml", tmp_path / f"{name}-####.png")
        assert [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}-*"))] == made
        user.click(page.keys.viewport(), page.keys.visualItemRect(page.keys.item(0)).center())
        assert (session.snapshot.time, session.viewing.camera.target) == (0, "Inner")


def test_a_keyframe_goes_where_the_film_shows_its_moment(window, user, session):
    for time in (2.0, 6.0, 3.0, 1.0, 1.0):
        session.run.rewind_to(time) if time < session.snapshot.time else user.run_to(time)
        user.settle()
        user.key("K")
    film = session.scene.film  # at speed 2; the last came with the clock stopped
    assert (film.start, [key.at for key in film.keyframes]) == (1, [0, 0.5, 1, 2.5, 5.5])


def test_a_keyframe_s_target_can_be_edited_as_a_body_or_a_point(window, user, session):
    window.viewport.follow(0)
    user.key("K")
    page = window.panels.parameters.page("Film")
    for shown, typed, target in (
        ("Star", "1, 2, 0.5", (1, 2, 0.5)),
        ("1, 2, 0.5", "Inner", "Inner"),
    ):
        user.double_click(
            page.keys.viewport(), page.keys.visualItemRect(page.keys.item(0)).center()
        )
        field = user.dialog(FormDialog).findChild(TargetField)
        assert field.text() == shown
        user.type_into(field, typed, enter=False)
        field.completer().popup().hide()
        user.press_button("OK")
        assert session.scene.film.keyframes[0].target == target
    assert user.notices() == []


def test_the_title_and_plots_show_on_the_live_view(window, user):
    plain = window.viewport.grab_rgb().copy()
    page = window.panels.parameters.show_page("Film")
    user.type_into(page.form.fields["title"], "<b>Title</b>")
    page.form.fields["plots"].boxes["energy"].click()
    user.run_to(0.0)
    changed = np.abs(window.viewport.grab_rgb().astype(int) - plain).max(axis=2) > 60
    assert changed[:50, :200].sum() > 100
    assert changed[-120:, -260:].sum() > 100


def test_what_i_do_is_recorded(window, user, session, tmp_path):
    bar = window.statusBar().sizeHint().height()
    user.trigger("Record what I do")
    start_into(user, tmp_path / "live.mp4")
    first = window.viewport.grab_rgb().copy()
    QTest.qWait(100)
    session.edit(Update("Star", {"radius": 0.6}))
    window.viewport.zoom(2)
    user.wait_until(lambda: session.idle)
    QTest.qWait(100)
    user.wait_until(window.tasks.isVisible)
    QTest.qWait(20)
    assert window.statusBar().sizeHint().height() == bar  # or the view would be resized
    last = window.viewport.grab_rgb().copy()
    user.trigger("Record what I do")
    frames = decode(tmp_path / "live.mp4")
    height, width, _ = frames[0].shape
    assert len(frames) >= 6
    for frame, seen, other in ((frames[0], first, last), (frames[-1], last, first)):
        errors = [np.abs(frame.astype(int) - rgb[:height, :width]).mean() for rgb in (seen, other)]
        assert errors[0] < errors[1] / 3


def test_a_recording_is_written_scrubbed_played_and_left(window, user, session, tmp_path):
    user.run_to(2.0)
    end = session.snapshot.bodies.positions
    user.trigger("Export the run so far")
    user.choose_file(tmp_path / "run.h5")
    window.documents.open(tmp_path / "run.h5")
    user.wait_until(lambda: not session.run.editable)
    session.playback.pause()
    session.run.rewind_to(1.2345)
    user.settle()
    energy = window.findChild(ConservedPlots).energy.series
    with g3.Recording(tmp_path / "run.h5") as recording:  # all of it, not just what was visited
        assert np.array_equal(energy.times, recording.times)
        assert energy.column("kinetic")[700] == recording[700].totals.kinetic
    exact = g3.Simulation(session.scene)
    exact.advance_to(1.2345)
    assert session.snapshot.bodies.positions == pytest.approx(exact.positions, abs=1e-9)
    session.run.rewind_to(1.95)
    user.play_until(lambda: False)  # it pauses by itself at the end
    assert np.array_equal(session.snapshot.bodies.positions, end)
    user.trigger("Run on from this moment")
    user.wait_until(lambda: session.run.editable)
    assert session.scene.time == 2.0


def test_the_run_plays_on_when_no_file_is_chosen(user, session):
    session.playback.play()
    fill_in(user, "Save picture")
    assert not session.playback.playing
    user.dialog(QFileDialog).reject()
    assert session.playback.playing


def test_cancel_leaves_a_job_that_cannot_be_cancelled(window, user):
    answers = []
    window.tasks.start("Saving", lambda _: "saved", answers.append, cancellable=False)
    window.tasks._cancel_newest()
    user.wait_until(lambda: window.tasks.idle)
    assert answers == ["saved"]
