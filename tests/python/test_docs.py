# SPDX-License-Identifier: MIT
"""Runs the manual's Python examples. test_scrapy.py's spider takes its settings from there too."""

import manual
import pytest
from helpers import python_examples, used
from site_server import SiteServer

import domlock

EXAMPLES = [block for block in python_examples() if "file" not in block.marks]
FETCHING = [block for page in manual.pages() for block in manual.blocks(page)
            if block.marks.get("tested-by") == "tests/python/test_docs.py"]
assert EXAMPLES and FETCHING


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("block", EXAMPLES, ids=lambda block: block.place)
def test_example(block, table):
    exec(compile(block.text, block.place, "exec"), {})


@pytest.mark.parametrize("block", FETCHING, ids=lambda block: block.place)
def test_example_that_fetches_does_so_under_permits(block, ours):
    ours.set_rule("* rate=100/1d")
    with SiteServer() as server:
        text = block.text.replace("https://example.com", f"http://{server.address}")
        assert text != block.text
        try:
            # The README gives the import in its prose.
            given = {"domlock": domlock} if block.place.startswith("README.md") else {}
            exec(compile(text, block.place, "exec"), given)
        except ImportError as error:
            pytest.skip(str(error))
    assert used(ours, "127.0.0.1") >= len(server.requests()) > 0
