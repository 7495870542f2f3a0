"""Builds the checkout's top level into one package, so that no `engine` or `pages` lands in site-packages."""

import re
from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py

_TOP_LEVEL_IMPORT = re.compile(r"^( *from )(?=(?:engine|pages)\b[\w.]* import )", re.MULTILINE)
_INTERFACE = """\
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engine import *
else:
    from .engine import __all__, __dir__, __doc__, __getattr__
"""


class BuildWithInstalledNames(build_py):
    """Streamlit runs each page as a script, so pages cannot reach the engine by a relative import.

    They write `from engine...` and `from pages...`, as the checkout names those. The built copy gets the installed
    names instead. Otherwise the dashboard would load a second copy of every module beside `scalescope.engine`.
    """

    def build_module(self, module, module_file, package):
        built, is_copied = super().build_module(module, module_file, package)
        source = Path(module_file).read_text("utf-8")
        Path(built).write_text(_TOP_LEVEL_IMPORT.sub(r"\1scalescope.", source), "utf-8")
        return built, is_copied

    def run(self):
        """`import scalescope` gives the engine's interface, with its types. A checkout's top level is no package."""
        super().run()
        for name, text in {"__init__.py": _INTERFACE, "py.typed": ""}.items():
            Path(self.build_lib, "scalescope", name).write_text(text, "utf-8")


folders = find_namespace_packages(include=["engine", "engine.*", "pages", "pages.*", "data", "data.*"])
setup(
    script_name="setup.py",  # Naming it keeps it out of the wheel.
    package_dir={"scalescope": "."},
    packages=["scalescope", *(f"scalescope.{folder}" for folder in folders)],
    package_data={"scalescope": [".streamlit/*"], **{f"scalescope.{folder}": ["*.*"] for folder in folders}},
    exclude_package_data={"": ["*.py"]},
    cmdclass={"build_py": BuildWithInstalledNames},
)
