import pytest

from kpx_spacy.readers import CorpusReader


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or, for .xlsx, a dict of sheets under `tmp_path`."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            _save_workbook(path, content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def read(save):
    """Saves one file and returns its documents and the log."""

    def read(name, content, **options):
        reader = CorpusReader(save(name, content), **options)
        return list(reader), reader.log

    return read


@pytest.fixture
def texts(read):
    return lambda *file, **options: [str(d.content) for d in read(*file, **options)[0]]


def _save_workbook(path, sheets):
    import openpyxl

    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
