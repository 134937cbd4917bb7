"""The release: every tool, the libraries that they load and those libraries' licences."""

load(":tools.bzl", "BUNDLED", "TOOLS")

def _archive_impl(ctx):
    libraries = depset(transitive = [tool[DefaultInfo].default_runfiles.files for tool in ctx.attr._tools])
    arguments = ctx.actions.args()
    arguments.add_all([ctx.outputs.out, ctx.file._tar, ctx.file._gzip, ctx.file._objdump, ctx.file._strip, ctx.file._gpl])
    arguments.add_joined(BUNDLED, join_with = " ")
    arguments.add_all(libraries)
    arguments.add_all(ctx.files._licenses)
    programs = [ctx.file._tar, ctx.file._gzip, ctx.file._objdump, ctx.file._strip, ctx.file._gpl]
    ctx.actions.run(
        executable = ctx.file._script,
        arguments = [arguments],
        inputs = depset(programs + ctx.files._licenses + ctx.files._locks, transitive = [libraries]),
        outputs = [ctx.outputs.out],
        mnemonic = "Archive",
        use_default_shell_env = True,
    )

def _file(label):
    return attr.label(default = label, allow_single_file = True)

distribution = rule(
    implementation = _archive_impl,
    attrs = {
        "out": attr.output(mandatory = True),
        "_gpl": _file("@muster_packaging//:gpl"),
        "_gzip": _file("@muster_packaging//:env/bin/gzip"),
        "_licenses": attr.label(default = "@muster_libraries//:licenses"),
        "_locks": attr.label_list(default = ["@muster_packaging//:lock"], allow_files = True),
        "_objdump": _file("@muster_compiler//:objdump"),
        "_script": _file("//tools/build_defs:dist.sh"),
        "_strip": _file("@muster_compiler//:strip"),
        "_tar": _file("@muster_packaging//:env/bin/tar"),
        "_tools": attr.label_list(default = ["//tools:" + name for name in TOOLS + ["muster"]]),
    },
)
