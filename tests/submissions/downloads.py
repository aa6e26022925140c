"""Downloads as the course sites make them."""

import csv
import io
from zipfile import ZIP_DEFLATED, ZipFile

from arena.submissions.class_folder import unpack

BOT = """\
from arena import Bot

class Mine(Bot):
    def choose_move(self, state, clock):
        return state.random_move(self.rng)
"""


def bot(mark):
    return f"{BOT}# {mark}\n"


def zipped(files, method=ZIP_DEFLATED):
    """`files` maps names, or ZipInfos, to text or bytes."""
    data = io.BytesIO()
    with ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def moodle(name, number, files):
    return {f"{name}_{number}_assignsubmission_file_/{path}": data for path, data in files.items()}


def canvas(name, number, files):
    uploads = enumerate(files.items(), 98)  # as text, they would sort in another order
    return {f"{name}_{number}_{upload}_{path}": data for upload, (path, data) in uploads}


def unpacked(folder, files, **options):
    """Unpack into folder/class."""
    (folder / "download.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
    return unpack(folder / "download.zip", folder / "class", **options)


def roster(folder):
    with (folder / "class" / "roster.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tree(folder):
    """Without the mark by which arena knows a submission."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".submission")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
