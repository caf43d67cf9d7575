"""The metadata is in setup.cfg. This only copies the project template into the wheel."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithTemplate(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            template = Path(self.build_lib, "kpx_spacy", "template")
            shutil.rmtree(template, ignore_errors=True)
            shutil.copytree("configs", template / "configs")
            shutil.copy("project.yml", template)


setup(cmdclass={"build_py": BuildWithTemplate})
