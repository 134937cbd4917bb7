"""C++ targets with the project's warnings. All of them may use Abseil."""

_WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-Wimplicit-fallthrough",
    "-Wshadow",
    # Designated initializers leave fields out on purpose.
    "-Wno-missing-field-initializers",
]

_ABSEIL = Label("//third_party:absl")

def muster_library(name, deps = [], **kwargs):
    native.cc_library(
        name = name,
        copts = _WARNINGS,
        # Otherwise `//...` compiles each file a second time, for a shared library that nothing uses.
        features = ["-supports_pic"],
        linkstatic = True,
        deps = deps + [_ABSEIL],
        **kwargs
    )

def muster_binary(name, deps = [], **kwargs):
    # buildifier: disable=native-cc-binary
    native.cc_binary(name = name, copts = _WARNINGS, deps = deps + [_ABSEIL], **kwargs)

def muster_test(name, deps = [], size = "small", **kwargs):
    # buildifier: disable=native-cc-test
    native.cc_test(
        name = name,
        size = size,
        # Optimising test bodies takes longer than running them.
        copts = _WARNINGS + ["-O0"],
        deps = deps + [_ABSEIL, Label("//third_party:gtest_main")],
        **kwargs
    )
