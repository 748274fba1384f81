"""Text-editing keys, the keys of a Mac, and the trackpad."""

import pytest
from gravity3d.ui.window.features.gallery.browser import Gallery
from gravity3d.ui.window.shell import menus
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QAction, QNativeGestureEvent, QPointingDevice
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QLineEdit


def edit_with_keys(user, field):
    QTest.keyClicks(QApplication.focusWidget(), "old")
    user.key("Ctrl+A")
    QTest.keyClicks(QApplication.focusWidget(), "one twoo")
    for key in ("Backspace", "Ctrl+Left", "Shift+End", "Ctrl+X", "Home", "Ctrl+V", "Del", "End"):
        user.key(key)
    assert field.text() == "twone "
    user.key("Ctrl+Z")
    assert field.text() == "twoone "


def test_the_gallery_s_search_edits_like_any_text(user):
    user.key("Ctrl+G")
    gallery = user.dialog(Gallery)
    user.activate()
    edit_with_keys(user, gallery.search)
    user.key("Down")
    user.key("Ctrl+A")
    assert gallery.search.selectedText() == "twoone "


def test_no_shortcut_takes_an_editing_key_from_a_field(window, user, session):
    user.click_body("Inner")
    user.key("Ctrl+M")
    shown = [f for f in window.findChildren(QLineEdit) if f.isVisible() and f.isEnabled()]
    for field in {(type(f), type(f.parent())): f for f in shown}.values():
        field.setFocus()
        edit_with_keys(user, field)
        field.setModified(False)
    assert len(session.snapshot.bodies) == 3 and not session.undo.count()


def test_a_mac_needs_no_key_that_it_lacks_or_keeps(open_window, monkeypatch):
    monkeypatch.setattr(menus, "sys", type("Mac", (), {"platform": "darwin"}))
    window = open_window()
    keys = [key.toString() for a in window.findChildren(QAction) for key in a.shortcuts()]
    assert len(keys) == len(set(keys))
    assert not {"Del", "Ins", "Ctrl+M", "Ctrl+H", "F11"} & set(keys)
    window.user.key("A")
    assert len(window.session.snapshot.bodies) == 4
    window.user.key("Backspace")
    assert len(window.session.snapshot.bodies) == 3


def test_backspace_in_the_keyframes_removes_one_and_spares_the_body(window, user, session):
    user.click_body("Inner")
    user.key("K")
    window.panels.parameters.page("Film").keys.setFocus()
    user.key("Backspace")
    assert not session.scene.film.keyframes and len(session.snapshot.bodies) == 3


@pytest.mark.parametrize("spread", [0.25, -0.5])
def test_a_pinch_magnifies_as_much_as_the_fingers_part(window, session, spread):
    before, at = session.viewing.camera.distance, QPointF(100, 100)
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(kind, device, 2, at, at, at, spread, QPointF())
    QApplication.sendEvent(window.viewport, pinch)
    assert before / session.viewing.camera.distance == pytest.approx(1 + spread)


def test_the_film_page_and_a_preview_lay_the_view_out_as_the_film(window, user):
    page = window.panels.parameters.show_page("Film")
    user.choose(page.shape.shapes, "9:16, vertical")
    height = window.viewport.shot().size[1]
    assert window.viewport.shot().frame_size == pytest.approx((height * 9 / 16, height))
    window.panels.parameters.show_page("Bodies")
    assert window.viewport.shot().shape is None
    user.action("Preview film").trigger()
    user.wait_until(lambda: window.viewport.shot().shape == 9 / 16)
    user.key("Shift+K")
    assert window.viewport.shot().shape is None


def test_an_edit_ends_a_preview_where_it_is_and_stays(window, user, session):
    session.viewing.select(int(session.snapshot.bodies.ids[0]))
    name = window.panels.parameters.show_page("Bodies").editor.fields["name"]
    user.action("Preview film").trigger()
    user.wait_until(lambda: session.snapshot.time > 0)
    name.committed.emit("Renamed")
    user.wait_until(lambda: not user.action("Preview film").isChecked())
    user.settle()
    assert session.snapshot.bodies.names[0] == "Renamed"
