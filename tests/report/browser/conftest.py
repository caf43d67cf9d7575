from contextlib import ExitStack

import pytest

from tests.report.browser.driving import PROGRAMS, Page, launch
from tests.report.serving import served


@pytest.fixture(scope="package", params=PROGRAMS)
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with launch(request.param, downloads) as driver:
        yield Page(driver, downloads)


@pytest.fixture
def page(browser):
    """At the end it checks that no script failed, and that no text became markup."""
    yield browser
    faults, markup = browser.faults(), browser.run("return document.querySelector('img, b, i')")
    browser.browser.get("about:blank")
    assert (faults, markup) == ([], None)


@pytest.fixture(params=["file", "served"])
def link_to(request):
    """A function from results to the address of their page."""
    with ExitStack() as servers:
        if request.param == "file":
            yield lambda results: (results.out / "report.html").as_uri()
        else:
            yield lambda results: servers.enter_context(served(results.out))
