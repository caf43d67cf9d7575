import numpy as np
import psutil
import pytest

from kpx_spacy.corpus.tokens.memo import Memo


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="macOS lists no mappings")
@pytest.mark.parametrize(("platform", "is_mapped"), [("linux", True), ("win32", False)])
def test_only_windows_reads_what_others_map(tmp_path, monkeypatch, platform, is_mapped):
    Memo(tmp_path).get("numbers", lambda: np.arange(5))
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        again = Memo(tmp_path).get("numbers", pytest.fail)
    assert again.tolist() == [0, 1, 2, 3, 4]
    mapped = {region.path for region in psutil.Process().memory_maps()}
    assert (str(tmp_path / "numbers") in mapped) == is_mapped
