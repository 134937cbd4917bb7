on: workflow_call
jobs:
  compile: {runs-on: ubuntu-latest, steps: [run: make]}
  package: {needs: compile, runs-on: ubuntu-latest, steps: [run: make dist]}
