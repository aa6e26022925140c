import os

import pytest

from tests.docs.runner import run_page


def follow(tmp_path, *blocks):
    page = tmp_path / "page.md"
    page.write_text("".join(f"Prose.\n\n```{block}\n```\n" for block in blocks))
    return run_page(page, tmp_path)


def test_blocks_build_on_each_other(tmp_path):
    folder = follow(
        tmp_path,
        "python file=deep/tool.py\nANSWER = 42",
        "sh\ntest -f tournaments/demo.yaml\ncd deep",
        "python\nimport tool\nprint('noise')",
        "console\n$ echo one \\\n  two three\none ... three\n$ echo unchecked",
        "pycon\n>>> open('answer', 'w').write(str(tool.ANSWER))\n2",
        "sh status=3\nexit 3",
        "sh skip\nfalse",
        "text\nfalse",
    )
    assert (folder / "deep" / "answer").read_text() == "42"


def test_a_server_runs_until_the_page_ends_even_if_it_fails(tmp_path):
    server = "sh serve\nsh -c 'echo $$ > pid; echo ready; exec sleep 600'"
    with pytest.raises(AssertionError, match="exited with 7"):
        follow(tmp_path, server, "sh\nkill -0 $(cat pid)\nexit 7")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "reader/pid").read_text()), 0)


@pytest.mark.parametrize(
    "block",
    [
        "sh\nfalse\ntrue",
        "sh\nfalse | cat",
        "sh status=1\ntrue",
        "sh skpi\ntrue",
        "sh serve\nfalse",
        "console\n$ echo one\ntwo",
        "console\necho one",
        "python\n1 / 0",
        "python\nraise SystemExit",
        "pycon\n>>> 1 + 1\n3",
        "pycon\n1 + 1",
    ],
)
def test_a_wrong_block_fails_with_its_line(tmp_path, block):
    with pytest.raises(AssertionError, match=r"page\.md:3: "):
        follow(tmp_path, block)
