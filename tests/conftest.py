import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Other people's reference data, which stands beside the checkout and is never part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no reference data beside the checkout")
    return folder


@pytest.fixture(scope="session")
def thinned_corpus(tmp_path_factory):
    """Every eighth example of an intent. The topics stay whole, or they would be learned afresh."""
    from training.sources import CORPUS

    folder = shutil.copytree(CORPUS, tmp_path_factory.mktemp("thinned") / "corpus")
    for file in folder.glob("*.txt"):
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

    return Reader.load()
