import av
import numpy as np
import pytest
from gravity3d.ui import render
from gravity3d.ui.render import Offscreen
from gravity3d.ui.window.features.film.frame_text import FrameText
from gravity3d.ui.window.features.film.round_view import RoundView
from gravity3d.ui.window.widgets.forms.dialog import FormDialog
from gravity3d.ui.window.widgets.forms.form import ModelForm
from PIL import Image
from PyQt6.QtCore import QPoint


@pytest.fixture
def page(window, user):
    window.viewport.setFixedSize(400, 320)
    page = window.panels.parameters.show_page("Film")
    user.settle()
    return page


def at(page, seconds, y=40):
    return QPoint(round(page.strip.x_of(seconds)), y)


def add_caption(user, page, seconds, words):
    user.double_click(page.strip, at(page, seconds))
    user.type_into(user.dialog(FormDialog).findChild(ModelForm).fields["text"], words, enter=False)
    user.press_button("OK")


def test_a_far_moment_of_the_film_is_reached_with_progress_and_can_be_given_up(user, session, page):
    session.viewing.set_view(speed=1e9)
    page._director.show(5.0)
    user.wait_until(lambda: not user.window.tasks.idle)
    user.window.viewport.cancel()
    user.settle()
    assert 0 < session.snapshot.time < 5e9 and page._director.start == 0
    assert page._director.seconds == pytest.approx(session.snapshot.time / 1e9, abs=0.002)


def test_captions_are_made_moved_trimmed_and_removed_on_the_timeline(user, session, page, tmp_path):
    def cues():
        return [(cue.text, cue.start, cue.end) for cue in session.scene.film.cues]

    user.run_to(1.0)
    user.type_into(page.framing.fields["seconds"], "20")
    add_caption(user, page, 10, "Later")
    add_caption(user, page, 2, "Sooner")
    assert cues() == [("Sooner", 2, 5), ("Later", 10, 13)]
    assert session.scene.film.start == 1 and session.snapshot.time == pytest.approx(1 + 2 * 2.3)
    user.drag(at(page, 3), at(page, 15), widget=page.strip)
    user.drag(at(page, 10) + QPoint(2, 0), at(page, 7) + QPoint(2, 0), widget=page.strip)
    assert cues() == [("Later", 7, 13), ("Sooner", 14, 17)]
    user.trigger("Export subtitles")
    user.choose_file(tmp_path / "a.srt")
    with av.open(str(tmp_path / "a.srt")) as container:
        assert [packet.pts for packet in container.demux() if packet.size] == [7000, 14_000]
    user.click_body("Star")
    user.window.panels.parameters.show_page("Film")
    user.activate()
    user.click(page.strip, at(page, 15))
    user.key("Del")
    assert cues() == [("Later", 7, 13)] and len(session.snapshot.bodies) == 3
    user.key("Ctrl+Z")
    assert len(cues()) == 2


def test_keyframes_are_set_and_dragged_without_losing_the_length(user, session, page):
    user.type_into(page.framing.fields["seconds"], "20")
    user.key("K")
    user.click(page.strip, at(page, 12, y=8))
    user.key("K")
    user.drag(at(page, 12, y=22), at(page, 15, y=22), widget=page.strip)
    film = session.scene.film
    assert ([key.at for key in film.keyframes], film.duration) == ([0, 15], 20)


def test_the_view_is_the_frame_of_a_vertical_film(window, user, session, page, tmp_path):
    session.viewing.set_view(overlays=["clock"])
    user.choose(page.shape.shapes, "9:16, vertical")
    user.click(page.framing.fields["safe_area"], QPoint(6, 6))
    add_caption(user, page, 2.8, "Words enough to need two lines of a narrow frame")
    user.click(page.strip, at(page, 5, y=8))
    with Offscreen() as offscreen:
        seen = offscreen.render(window.viewport.shot())[:, 110:290]
    window.documents.save_to(tmp_path / "film.toml")
    user.settle()
    render(tmp_path / "film.toml", tmp_path / "##.png", size=(180, 320), fps=0.3, seconds=10)
    frame = np.array(Image.open(tmp_path / "02.png"), int)
    assert (np.abs(frame - seen).max(axis=2) > 60).sum() < 0.03 * (seen.max(axis=2) > 60).sum()


def test_a_dome_takes_the_place_of_the_view(window, user, session, page):
    user.choose(page.shape.shapes, "Dome, fisheye")
    assert (session.scene.film.projection, session.scene.film.size) == ("dome", (2048, 2048))
    view = window.findChild(RoundView)
    user.wait_until(
        lambda: view.grab().toImage().pixelColor(200, 258).lightness() > 150
    )  # the star
    before = session.viewing.camera.azimuth
    user.drag(QPoint(100, 50), QPoint(160, 50), widget=view)
    assert session.viewing.camera.azimuth != before
    window.panels.parameters.show_page("Bodies")
    assert view.isHidden() and page.strip.isHidden()


def test_a_model_is_the_same_from_the_window_and_the_file(window, user, session, tmp_path):
    session.set_metadata("Short", film={"seconds": 0.5, "fps": 10})
    user.trigger("Export 3D model")
    user.press_button("OK")
    user.choose_file(tmp_path / "window.glb")
    window.documents.save_to(tmp_path / "film.toml")
    user.settle()
    again = render(tmp_path / "film.toml", tmp_path / "again.glb")
    assert again.read_bytes() == (tmp_path / "window.glb").read_bytes()


def test_a_measured_inset_grows_as_it_does_in_the_film(window, user, session, page):
    film = session.scene.film.replace(seconds=2, start=0, measures=["speed of Inner"])
    session.set_metadata("Change the film", film=film)
    add_caption(user, page, 0.1, "Look")
    user.run_to(4)
    user.click(page.strip, at(page, 0.5, 10))
    now, text = session.snapshot.time, window.findChild(FrameText)
    assert 0 < now < 4
    user.wait_until(lambda: any(len(panel.times) > 5 for panel in text._panels(now)))
    [panel] = text._panels(now)
    assert panel.times.max() <= now and panel.span[1] - panel.span[0] == pytest.approx(4, abs=0.1)
