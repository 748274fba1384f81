"""Ask what to export, and do it beside the running simulation."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QUrl
from PyQt6.QtGui import QDesktopServices, QGuiApplication, QImage

from gravity3d.engine.protocols import Playable
from gravity3d.io.source import Progress, part_of
from gravity3d.model.film import Film

from ....export.encoders import FORMATS
from ....export.films import export_film
from ....export.footage import history
from ....export.job import Pixels
from ....export.numbered import frame_path
from ....export.stills import as_seen, check_still, draw_still, picture_file
from ....export.subtitles import write_srt
from ....render import Shot
from ...session.worker import Then
from ...shell.context import AppContext
from ...shell.tasks import Work
from ...widgets.dialogs import ask, ask_path, file_stem
from ...widgets.forms.dialog import FormDialog
from ...widgets.forms.form import ModelForm
from .director import Director, staging
from .export_form import ExportForm

ON_THE_FRAME = {"title", "caption", "plots"}
_FOR_STILLS = {"width", "height", "supersample", "projection", "transparent", *ON_THE_FRAME}
_FOR_MODELS = {"fps", "seconds", "start", "until", "turntable"}
_ON_THE_PAGE = {"keyframes", "cues", "measures", "safe_area", "dome_aim"}
_STILL_FORMATS = {".png": "PNG, carrying the scene", ".jpg": "JPEG"}
_FILM_FORMATS = {suffix: kind.title for suffix, kind in FORMATS.items()}


def _ask(app: AppContext, title: str, form: ExportForm, then: Callable[[Film, Path], None]) -> None:
    """The settings, then the file. The clock waits, so that what is on screen is what is saved."""
    play_on = app.session.playback.hold()

    def settings() -> Film:
        film: Film = form.form.model().in_units(app.session.scene.unit_system)
        if "fps" in form.form.fields:
            FORMATS[form.suffix].check_film(film)
        else:
            check_still(film, form.suffix)
        return film

    def choose_file(film: Film) -> None:
        name = file_stem(app.documents.title) + form.suffix
        filters = f"{form.format.currentText()} (*{form.suffix})"
        ask_path(app.window, title, filters, partial(then, film), name).finished.connect(play_on)

    dialog = FormDialog(app.window, title, form, settings, choose_file)
    dialog.resize(dialog.width(), form.sizeHint().height() + 80)
    dialog.rejected.connect(play_on)
    dialog.open()


def write_export(app: AppContext, text: str, work: Work, then: Then) -> None:
    """Write in the background, and never over a file that the open scene came from."""
    app.tasks.start(text, app.documents.protecting_open_files()(work), then, writes=True)


def announce(app: AppContext, path: Path) -> None:
    def show_folder() -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path.parent)))

    app.notices.show(f"Saved {path}", buttons={"Show folder": show_folder})


def _keep(app: AppContext, film: Film, names: Collection[str]) -> None:
    """Put settings in the scene, so that saving it saves the means to make the same again."""
    old = app.session.scene.film
    changes = {
        name: getattr(film, name) for name in names if getattr(film, name) != getattr(old, name)
    }
    if changes:
        app.session.set_metadata("Change the film", film=old.replace(**changes))


def _from_here(app: AppContext, director: Director) -> Film:
    """The scene's film, with the start that the window shows for it."""
    film, session = director.film.fitted(), app.session
    late = session.run.editable and director.start != session.start_time
    return film.replace(start=director.start) if late else film


def ask_for_model(app: AppContext, director: Director) -> None:
    film, title, play_on = _from_here(app, director), "Export 3D model", app.session.playback.hold()
    form = ModelForm(Film, app.session, Film.model_fields.keys() - _FOR_MODELS)
    form.show_model(film.replace(seconds=film.duration))

    def choose_file(chosen: Film) -> None:
        name, export = f"{file_stem(app.documents.title)}.glb", partial(_film, app, chosen)
        ask_path(app.window, title, "Binary glTF (*.glb)", export, name).finished.connect(play_on)

    units = app.session.scene.unit_system
    dialog = FormDialog(app.window, title, form, lambda: form.model().in_units(units), choose_file)
    dialog.rejected.connect(play_on)
    dialog.open()


def ask_for_film(app: AppContext, director: Director) -> None:
    film, shown = _from_here(app, director), Film.model_fields.keys() - _ON_THE_PAGE
    shown -= set() if film.cues else {"draw_cues"}
    floating = director.film.start is None and not film.is_timed

    def export(chosen: Film, path: Path) -> None:
        unpinned = {"start", "until"} if floating else set()
        if chosen.seconds == film.duration:  # so that the length still follows the keyframes
            unpinned.add("seconds")
        _keep(app, chosen, shown - unpinned)
        _film(app, chosen, path)

    form = ExportForm(app, film.replace(seconds=film.duration), _FILM_FORMATS, shown)
    _ask(app, "Export film", form, export)


def export_turntable(app: AppContext) -> None:
    session = app.session
    film = session.scene.film.fitted().replace(
        turntable=True, keyframes=(), cues=(), start=session.snapshot.time, until=None, sound=False
    )
    filters = ";;".join(f"{title} (*{suffix})" for suffix, title in _FILM_FORMATS.items())
    name = f"{file_stem(app.documents.title)}-turntable.mp4"
    ask_path(app.window, "Export turntable", filters, lambda path: _film(app, film, path), name)


def export_cues(app: AppContext) -> None:
    film, name = app.session.scene.film, f"{file_stem(app.documents.title)}.srt"

    def export(path: Path) -> None:
        text = f"Saving {path.name}"
        write_export(app, text, lambda _: write_srt(film, path), lambda _: announce(app, path))

    if film.cues:
        ask_path(app.window, "Export subtitles", "SubRip (*.srt)", export, name)
    else:
        app.refuse("The film has no timed captions. Add some on the Film page.")


def _film(app: AppContext, film: Film, path: Path) -> None:
    session = app.session
    shown = frame_path(path, 1) if path.suffix.lower() == ".png" else path

    def start(run: Playable) -> None:
        scene = staging(session, film)(run)
        write_export(
            app,
            f"Exporting {path.name}",
            lambda progress: export_film(scene, path, run, progress),
            lambda _: announce(app, shown),
        )

    export = partial(session.run.query, lambda sim: sim.fork(), start)
    if shown != path and shown.exists():  # the file dialog has not seen the numbered names
        text = f"{shown.name} already exists."
        ask(app.window, "Export film", text, {"Replace the frames": export})
    else:
        export()


def ask_for_picture(app: AppContext) -> None:
    width, height = app.viewport.shot().size
    film = app.session.scene.film.replace(width=2 * width, height=2 * height, projection="flat")

    def export(chosen: Film, path: Path) -> None:
        _keep(app, chosen, ON_THE_FRAME)
        _picture(app, chosen, path, lambda _: announce(app, path))

    _ask(app, "Save picture", ExportForm(app, film, _STILL_FORMATS, _FOR_STILLS), export)


def qt_image(pixels: Pixels) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def copy_picture(app: AppContext) -> None:
    def copy(pixels: Pixels) -> None:
        if clipboard := QGuiApplication.clipboard():
            clipboard.setImage(qt_image(pixels))
        app.status_bar.showMessage(f"Copied a picture of {film.width} × {film.height}", 5000)

    width, height = app.viewport.shot().size
    film = app.session.scene.film.replace(width=2 * width, height=2 * height, supersample=1)
    film = film.replace(projection="flat", transparent=False)
    _picture(app, film, None, copy)


def _picture(
    app: AppContext, film: Film, path: Path | None, then: Callable[[Pixels], object]
) -> None:
    """The view on screen, with its lines and labels in the same proportion."""
    session = app.session

    def start(run: Playable) -> None:
        scene, seen = staging(session, film)(run), app.viewport.shot()

        def work(progress: Progress) -> Pixels:
            with picture_file(path, film) as save:
                snapshot = run.snapshot(scene.view)
                shot = Shot(snapshot, scene.camera, scene.view, seen.size, seen.scale)
                plotting = 0.5 * film.has_inset
                inset = history(run.fork(), scene, run.time, part_of(progress, 0, plotting))
                pixels = draw_still(shot, film.size, film, inset, part_of(progress, plotting, 1))
                progress(1.0)
                save(pixels, lambda: as_seen(run, scene, scene.camera))
            return pixels

        if path is None:
            app.tasks.start("Copying the picture", work, then)
        else:
            write_export(app, f"Saving {path.name}", work, then)

    session.run.query(lambda sim: sim.fork(), start)
