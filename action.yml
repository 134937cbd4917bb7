name: Muster
description: Installs a release of Muster and runs one of its tools. Linux x86-64 only.

inputs:
  version:
    description: The release's tag, such as v0.3.0
    required: true
  sha256:
    description: The sha256 of that release's muster.tar.gz
    required: true
  url:
    description: The URL of muster.tar.gz, if it is not in this repository's release
  tool:
    description: gather, jobs, diff, validate, edit, history, cost or shard. Leave it out to install Muster without running a tool
  args:
    description: The tool's arguments, one on each line. No shell reads them, so do not quote them
  summary:
    description: Whether to add what the tool prints to the step summary
    default: "false"
  comment:
    description: Whether to keep what the tool prints in one comment on the pull request, once there is something to report
    default: "false"
  token:
    description: The token for history sync and for the comment. No other tool gets it
    default: ${{ github.token }}

outputs:
  matrix:
    description: The matrix that gather prints
    value: ${{ steps.run.outputs.matrix }}
  count:
    description: The number of rows in that matrix
    value: ${{ steps.run.outputs.count }}

runs:
  using: composite
  steps:
    - shell: bash
      env:
        MUSTER_SHA256: ${{ inputs.sha256 }}
        MUSTER_URL: ${{ inputs.url || format('{0}/{1}/releases/download/{2}/muster.tar.gz', github.server_url, github.action_repository, inputs.version) }}
      run: '"$GITHUB_ACTION_PATH/action/install.sh"'
    - id: run
      if: inputs.tool != ''
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.tool == 'history' && contains(inputs.args, 'sync') && inputs.token || '' }}
        MUSTER_ARGS: ${{ inputs.args }}
        MUSTER_COMMENT: ${{ inputs.comment == 'true' && github.event.pull_request.number > 0 }}
        MUSTER_SUMMARY: ${{ inputs.summary }}
        MUSTER_TOOL: ${{ inputs.tool }}
      run: '"$GITHUB_ACTION_PATH/action/run.sh"'
    # This is a separate step, so that no process that reads the pull request's files holds the token.
    - if: ${{ !cancelled() && steps.run.outputs.comment }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        MUSTER_BODY: ${{ steps.run.outputs.comment }}
        MUSTER_NEWS: ${{ steps.run.outputs.news }}
        MUSTER_PULL_REQUEST: ${{ github.event.pull_request.number }}
        MUSTER_TOOL: ${{ inputs.tool }}
      run: '"$GITHUB_ACTION_PATH/action/comment.sh"'
