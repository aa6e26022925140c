import pytest

from tests.docs.runner import PAGES, run_page


@pytest.mark.docs
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_works_as_written(page, tmp_path, monkeypatch):
    if "--language" in page.read_text("utf-8"):  # the others may keep Matplotlib's cache of fonts
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    run_page(page, tmp_path)
