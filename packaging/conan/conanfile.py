"""Builds gpuvec from this checkout. Usage: conan create packaging/conan"""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, cmake_layout
from conan.tools.files import copy

SOURCES = ("CMakeLists.txt", "meson*", "LICENSE", "include/*", "backend/*")


class Gpuvec(ConanFile):  # type: ignore[misc]
    name = "gpuvec"
    description = "Typed GPU code in ordinary C++ files, with no nvcc"
    license = "Apache-2.0"
    package_type = "shared-library"
    settings = "os", "arch", "compiler", "build_type"
    options = {"cuda": [True, False], "cuda_archs": [None, "ANY"]}  # noqa: RUF012
    default_options = {"cuda": True, "cuda_archs": None}  # noqa: RUF012
    generators = "CMakeToolchain"

    def set_version(self) -> None:
        build_file = Path(self.recipe_folder, "../../meson.build").read_text("utf-8")
        self.version = re.findall(r"version: '(.*)'", build_file)[0]

    def export_sources(self) -> None:
        for pattern in SOURCES:
            copy(self, pattern, Path(self.recipe_folder).parents[1], self.export_sources_folder)

    def configure(self) -> None:
        # The interface of the library is C.
        self.settings.rm_safe("compiler.cppstd")  # type: ignore[attr-defined]

    def layout(self) -> None:
        cmake_layout(self)

    def build(self) -> None:
        choices = {
            "cuda": "enabled" if self.options.get_safe("cuda") else "disabled",  # type: ignore[attr-defined]
            "cuda-archs": self.options.get_safe("cuda_archs") or "",  # type: ignore[attr-defined]
        }
        cmake = CMake(self)
        cmake.configure({"GPUVEC_OPTIONS": ";".join(f"-D{k}={v}" for k, v in choices.items())})
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        self.cpp_info.libs = ["gpuvec"]
        # The installed file has both targets, and asks for C++20.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/gpuvec"]
