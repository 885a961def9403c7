import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from nlu.network.download import FOLDER_VARIABLE
from nlu.network.shipped import TRAINED, encoder_of, shipped_network
from tests.known_failures import KNOWN

# Named, so that no test downloads the encoder, nor any process that a test starts.
os.environ[FOLDER_VARIABLE] = str(encoder_of(TRAINED).folder)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """Keeps a developer's own corrections out of every practice round, in child processes too."""
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def shared():
    """Other people's reference data, which stands beside the checkout and is never part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no reference data beside the checkout")
    return folder


@pytest.fixture(scope="session")
def thinned_corpus(tmp_path_factory):
    """Every eighth example of an intent or a topic."""
    from training.sources import CORPUS

    folder = shutil.copytree(CORPUS, tmp_path_factory.mktemp("thinned") / "corpus")
    for file in folder.rglob("*.txt"):
        file.write_bytes(b"\n".join(file.read_bytes().splitlines()[::8]))
    return folder


@pytest.fixture(scope="module", params=["thinned", pytest.param("whole", marks=pytest.mark.slow)])
def corpus(request, thinned_corpus):
    """For `samples.shipping`, in a test that trains on the shipped examples."""
    from training.sources import CORPUS

    return thinned_corpus if request.param == "thinned" else CORPUS


@pytest.fixture(scope="session")
def reader():
    from nlu.reader import Reader

    assert shipped_network(), "the tests need the encoder: run `humaine-agent download`"
    return Reader.load()


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid in KNOWN:
            item.add_marker(pytest.mark.xfail(reason="listed in tests/data/known-failures.txt"))
