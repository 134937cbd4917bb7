"""Aspects that hand each C++ source, with its compiler flags, to clang-tidy or to an editor."""

# Bazel 7 has these built in, and rules_cc is only a stand-in here.
# buildifier: disable=native-cc-common
_cc_common = cc_common

# buildifier: disable=native-cc-info
_CcInfo = CcInfo

_TOOLCHAIN = {"_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain")}

def _toolchain(ctx):
    return ctx.attr._toolchain[_cc_common.CcToolchainInfo]

def _sources(target, ctx):
    if _CcInfo not in target or target.label.workspace_name:
        return []
    return [f for f in getattr(ctx.rule.files, "srcs", []) if f.is_source and f.extension == "cc"]

def _flags(target, ctx):
    toolchain = _toolchain(ctx)
    context = target[_CcInfo].compilation_context
    features = _cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    return _cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = _cc_common.create_compile_variables(
            feature_configuration = features,
            cc_toolchain = toolchain,
            user_compile_flags = ctx.rule.attr.copts,
            quote_include_directories = context.quote_includes,
            system_include_directories = context.system_includes,
            preprocessor_defines = context.defines,
        ),
    )

def _clang_tidy_impl(target, ctx):
    toolchain = _toolchain(ctx)

    # clang-tidy comes from another lock, so it must be told where the compiler's headers are.
    prefix, _, compiler = toolchain.compiler_executable.rsplit("/", 2)
    locations = [
        "--gcc-toolchain=" + prefix,
        "-resource-dir=%s/lib/clang/%s" % (prefix, compiler.removeprefix("clang-")),
    ]
    stamps = []
    for source in _sources(target, ctx):
        stamp = ctx.actions.declare_file("%s.tidy/%s" % (target.label.name, source.basename))
        tidy = [ctx.file._tidy.path, "--quiet", "--config-file=" + ctx.file._config.path, source.path]
        ctx.actions.run_shell(
            command = '"${@:2}" >"$1" 2>&1 || { cat "$1" >&2; exit 1; }',
            arguments = [stamp.path] + tidy + ["--"] + _flags(target, ctx) + locations,
            inputs = depset(
                [source, ctx.file._tidy, ctx.file._config, ctx.file._lock],
                transitive = [target[_CcInfo].compilation_context.headers, toolchain.all_files],
            ),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = stamps)]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    fragments = ["cpp"],
    attrs = _TOOLCHAIN | {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_lock": attr.label(default = "@muster_linters//:lock", allow_single_file = True),
        "_tidy": attr.label(default = "@muster_linters//:env/bin/clang-tidy", allow_single_file = True),
    },
)

def _compile_commands_impl(target, ctx):
    sources = _sources(target, ctx)
    if not sources:
        return []
    command = [_toolchain(ctx).compiler_executable] + _flags(target, ctx)
    entries = ctx.actions.declare_file(target.label.name + ".compile_commands")
    ctx.actions.write(entries, "".join([
        json.encode({"arguments": command + ["-c", f.path], "directory": "@ROOT@", "file": f.path}) + "\n"
        for f in sources
    ]))
    headers = target[_CcInfo].compilation_context.headers
    return [OutputGroupInfo(compile_commands = depset([entries], transitive = [headers]))]

compile_commands = aspect(
    implementation = _compile_commands_impl,
    fragments = ["cpp"],
    attrs = _TOOLCHAIN,
)
