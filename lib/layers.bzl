"""The order of lib's packages. Each is visible only to the layers after its own."""

load("//tools/build_defs:cc.bzl", "muster_library")

_LAYERS = [
    ["base", "logic"],
    ["cron", "expr", "filter", "glob", "host"],
    ["plan", "yaml"],
    ["catalog", "workflow"],
    ["steps"],
    ["evaluate", "sandbox"],
    ["planner"],
    ["coverage", "history", "importer", "required", "shard"],
    ["checks", "diff", "sync"],
    ["edit"],
    ["cost"],
    ["api", "render"],
    ["lsp"],
    ["cli"],
]

# These packages read plans, and may not depend on the packages that make them.
_READ_ONLY_PLANS = ["cost", "coverage", "diff", "required"]
_MAKE_PLANS = ["evaluate", "planner", "sandbox", "steps"]

def _later_layers():
    """The visibility of a library that the current package offers to others.

    Returns:
      The packages of the later layers, the tests and the tools.
    """
    package = native.package_name().removeprefix("lib/")
    own = [index for index, layer in enumerate(_LAYERS) if package in layer][0]
    barred = _READ_ONLY_PLANS if package in _MAKE_PLANS else []
    later = ["//lib/%s:__pkg__" % name for layer in _LAYERS[own + 1:] for name in layer if name not in barred]

    # A program's main function passes the sandbox in, so that each tool can be built without it.
    if package == "sandbox":
        later = []
    return later + ["//tests:__subpackages__", "//tools:__pkg__"]

def _sources():
    native.filegroup(name = "sources", srcs = native.glob(["**/*.cc", "**/*.h"]), visibility = ["//lib:__pkg__"])

def all_sources(name):
    """The source files of every package, for tests that read them.

    Args:
      name: The group's name.
    """
    native.filegroup(
        name = name,
        srcs = ["//lib/%s:sources" % package for layer in _LAYERS for package in layer],
        visibility = ["//tests:__pkg__"],
    )

def package_library(name, deps):
    """The library of all the current package's files but its tests.

    Args:
      name: The library's name.
      deps: Its dependencies.
    """
    _sources()
    muster_library(
        name = name,
        srcs = native.glob(["**/*.cc"], exclude = ["**/*_test.cc"]),
        hdrs = native.glob(["**/*.h"]),
        visibility = _later_layers(),
        deps = deps,
    )

def package_in_parts(name, deps, parts):
    """Splits a package by tool, so that building one tool does not build them all.

    Args:
      name: The library of what the parts share: every file that is in none of them.
      deps: That library's dependencies.
      parts: For each part, its further dependencies. Part x has the files x_*.
    """
    _sources()
    own = {part: [part + "_*"] for part in parts} | {name: ["*"]}
    for part, patterns in own.items():
        others = [other + "_*" for other in parts if other != part] + ["*_test.cc"]
        muster_library(
            name = part,
            srcs = native.glob([pattern + ".cc" for pattern in patterns], exclude = others, allow_empty = True),
            hdrs = native.glob([pattern + ".h" for pattern in patterns], exclude = others, allow_empty = True),
            visibility = _later_layers(),
            deps = deps if part == name else [name] + parts[part],
        )
