"""The order of lib's packages. Each is visible only to the layers after its own."""

_LAYERS = [
    ["base"],
    ["cron", "expr", "filter"],
    ["plan"],
    ["actions", "catalog"],
    ["planner"],
    ["coverage"],
    ["diff"],
    ["render"],
    ["cli"],
]

def later_layers():
    """Returns the visibility of a library that the current package offers to others."""
    package = native.package_name().removeprefix("lib/")
    own = [index for index, layer in enumerate(_LAYERS) if package in layer][0]
    later = ["//lib/%s:__pkg__" % name for layer in _LAYERS[own + 1:] for name in layer]
    return later + ["//tests:__subpackages__", "//tools:__pkg__"]
