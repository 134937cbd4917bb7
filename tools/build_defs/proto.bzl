"""C++ classes for .proto files, from the pinned protoc."""

def _generate_impl(ctx):
    source = ctx.file.src
    root = ctx.label.workspace_root or "."
    ctx.actions.run(
        executable = ctx.executable._protoc,
        arguments = ["-I" + root, "--cpp_out=%s/%s" % (ctx.bin_dir.path, root), source.path],
        inputs = [source, ctx.file._lock],
        outputs = ctx.outputs.outs,
        mnemonic = "Protoc",
    )

_generate = rule(
    implementation = _generate_impl,
    attrs = {
        "outs": attr.output_list(),
        "src": attr.label(allow_single_file = [".proto"]),
        "_lock": attr.label(default = "@muster_libraries//:lock", allow_single_file = True),
        "_protoc": attr.label(
            default = "@muster_libraries//:env/bin/protoc",
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
    },
)

def muster_proto(name, src, **kwargs):
    """A cc_library of the messages in one file that imports no other."""
    stem = src.removesuffix(".proto")
    _generate(name = name + "_generate", src = src, outs = [stem + ".pb.cc", stem + ".pb.h"])

    native.cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        deps = [Label("//third_party:protobuf")],
        **kwargs
    )
