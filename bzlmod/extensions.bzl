"""The module extension that installs a release of Muster."""

load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")

def _muster_impl(ctx):
    # The root module comes first, so its release is the one that is used.
    releases = [release for module in ctx.modules for release in module.tags.release]
    if not releases:
        fail("Name a release of Muster in MODULE.bazel: muster.release(url = ..., sha256 = ...)")
    if not releases[0].sha256:
        fail("muster.release needs the sha256 that the release's notes give.")
    http_archive(
        name = "muster_release",
        build_file = Label("//bzlmod:release.BUILD"),
        sha256 = releases[0].sha256,
        type = "tar.gz",
        url = releases[0].url,
    )

muster = module_extension(
    implementation = _muster_impl,
    tag_classes = {
        "release": tag_class(attrs = {
            "sha256": attr.string(mandatory = True),
            "url": attr.string(mandatory = True, doc = "Where muster.tar.gz is."),
        }),
    },
)
