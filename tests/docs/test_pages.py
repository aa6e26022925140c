import pytest

from tests.docs.runner import PAGES, run_page


@pytest.mark.docs
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_works_as_written(page, tmp_path):
    run_page(page, tmp_path)
