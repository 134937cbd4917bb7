- id: muster-validate
  name: muster validate
  description: Finds mistakes in GitHub workflows. Muster's release must be on PATH.
  entry: muster-validate
  language: system
  files: ^\.github/(workflows/[^/]+\.ya?ml|.*\.txtpb)$
  # Each run checks the whole repository.
  require_serial: true
- id: muster-fix
  name: muster validate --fix
  description: Applies the safe fixes to GitHub workflows, and finds the other mistakes. Muster's release must be on PATH.
  entry: muster-validate --fix
  language: system
  files: ^\.github/(workflows/[^/]+\.ya?ml|.*\.txtpb)$
  require_serial: true
