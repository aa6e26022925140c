"""A ladder's version plays as it did when it was added, or is refused with the reason."""

from pathlib import Path

import pytest

from arena import load_game
from arena.errors import InputError
from arena.ladder import operations
from arena.ladder.candidate import Candidate
from arena.ladder.folder import LadderState, Terms, save
from arena.match.record import End
from arena.players.time_control import TimeControl
from arena.players.versions import versions_in
from arena.tournament.run import Options, run
from tests.conftest import needs
from tests.processes import Outcome, records, write
from tests.toys import C_ENGINE, RUST_ENGINE, bot, enter, late, reads, shell, versions

LADDER = Path("results/ladder")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_LADDER", raising=False)
    enter(tmp_path, [])


def add(spec, name=None, matches=0):
    folder = LADDER.absolute()
    state = LadderState.read(folder) or LadderState(
        folder, Terms(load_game("./high.py"), TimeControl(20), 0)
    )
    candidate = Candidate.of(spec, name, state.terms.board)
    config = operations.add(state, candidate, "", matches, Outcome(folder)).config()
    save(config)
    if matches:
        run(config, folder, Options(workers=1), Outcome(folder))


def numbers_of_ada():
    """Those that its first version names against a new rival."""
    add("./five.py", matches=2)
    return versions(LADDER, "ada@1")


def test_weights_that_are_named_in_full_are_held_to_what_they_were(tmp_path):
    net = tmp_path / "models/net"
    write(tmp_path, {"ada.py": bot(f"Path({str(net)!r}).read_text()"), "models/net": "1"})
    add("./ada.py")
    net.write_text("9")
    with pytest.raises(InputError, match=r"ada@1.*models/net changed after it was frozen"):
        numbers_of_ada()
    assert records(LADDER) == []
    net.write_text("1")
    assert numbers_of_ada() == [[1]]


@pytest.mark.slow
@needs("cargo")
def test_cargo_run_is_frozen_with_its_source(tmp_path):
    def build(number):
        write(tmp_path, {"src/plan.rs": f"pub const NUMBER: u8 = {number};"})
        shell(tmp_path, "cargo build -q --offline")

    package = '[package]\nname = "wren"\nversion = "0.1.0"\nedition = "2021"\n'
    write(tmp_path, {"Cargo.toml": package, "src/main.rs": RUST_ENGINE})
    build(1)
    add("cmd:cargo run -q --offline", "ada")
    build(9)
    assert numbers_of_ada() == [[1]]


def build_library(folder, number):
    write(folder, {"build/plan.c": f"int number(void) {{ return {number}; }}"})
    shell(folder, "gcc -shared -fPIC -o build/libplan.so build/plan.c")


def add_and_rebuild_library(folder, search_path):
    build_library(folder, 1)
    write(folder, {"wren.c": C_ENGINE})
    shell(folder, f"gcc -o build/wren wren.c -Lbuild -lplan '-Wl,-rpath,{search_path}'")
    add("cmd:./build/wren", "ada")
    build_library(folder, 9)


@pytest.mark.slow
@needs("gcc")
def test_a_library_beside_an_engine_is_frozen_with_it(tmp_path):
    add_and_rebuild_library(tmp_path, "$ORIGIN")
    assert numbers_of_ada() == [[1]]


@pytest.mark.slow
@needs("gcc")
def test_a_library_that_is_linked_by_its_full_path_is_frozen_too(tmp_path):
    add_and_rebuild_library(tmp_path, tmp_path / "build")
    assert numbers_of_ada() == [[1]]


@pytest.mark.slow
@needs("gcc")
def test_a_library_that_no_copy_can_replace_is_held_to_what_it_was(tmp_path):
    """The old kind of search path, DT_RPATH, comes before `LD_LIBRARY_PATH`."""
    add_and_rebuild_library(tmp_path, f"{tmp_path / 'build'},--disable-new-dtags")
    with pytest.raises(InputError, match=r"ada@1.*libplan\.so changed after it was frozen"):
        numbers_of_ada()
    assert records(LADDER) == []


@pytest.mark.slow
@needs("gcc")
def test_an_engine_is_frozen_with_the_network_that_it_opens_by_default(tmp_path):
    number = """int number(void) {
        FILE *net = fopen("wren.net", "r");
        int found = 4;
        if (net) fscanf(net, "%d", &found), fclose(net);
        return found;
    }"""
    write(tmp_path, {"wren.c": C_ENGINE + number, "wren.net": "1"})
    shell(tmp_path, "gcc -o wren wren.c")
    add("cmd:./wren", "ada")
    write(tmp_path, {"wren.net": "9"})
    assert numbers_of_ada() == [[1]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "file", "text"),
    [(reads("net"), "net", "3"), ("__import__('plan').number", "plan.py", "number = 3")],
    ids=["a file", "a module"],
)
def test_a_late_file_that_a_copy_lacks_is_named_and_frozen_next_time(tmp_path, answer, file, text):
    write(tmp_path, {"ada.py": late(answer), file: text})
    add("./ada.py")
    with pytest.raises(InputError, match=rf"ada@1.* {file} was not frozen with it"):
        add("./two.py", matches=2)
    assert all(record.black == "ada@1" for record in records(LADDER))

    add("./ada.py")
    (tmp_path / file).unlink()
    state = operations.retire(LadderState.read(LADDER.absolute()), ["ada@1"], undo=False)
    state = operations.play(state, "ada@2", 2, Outcome(LADDER))
    run(state.config(), state.folder, Options(workers=1), Outcome(LADDER))
    assert versions(LADDER, "ada@2") == [[1, 3]]
    assert {record.end for record in records(LADDER)} == {End.RULES}


@needs("git")
def test_a_version_that_equals_its_commit_is_not_marked_as_differing(tmp_path):
    write(tmp_path, {"bot.py": bot(1)})
    commit = "git -c user.name=a -c user.email=a@example.org commit -qm one"
    shell(tmp_path, f"git init -q && git add bot.py && {commit} && git rev-parse HEAD > head")
    add("./bot.py")
    (version,) = versions_in(LADDER)
    assert (tmp_path / "head").read_text().startswith(version.commit)


def test_a_version_does_not_name_the_files_that_lay_beside_the_bot(tmp_path):
    write(tmp_path, {"ada.py": bot("1"), "diary.txt": ""})
    add("./ada.py")
    assert "diary" not in (LADDER / "bots/ada@1/.version.json").read_text()
