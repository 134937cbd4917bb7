name: CI
on:
  pull_request:
  push: {branches: [main]}
  schedule: [cron: 0 2 * * *]
jobs:
  lint: {runs-on: ubuntu-latest, steps: [run: make lint]}
  build: {uses: ./.github/workflows/build.yml}
  test:
    needs: build
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.12", "3.13"]
        exclude:
          - os: ${{ github.event_name == 'pull_request' && 'macos-latest' }}
    runs-on: ${{ matrix.os }}
    steps: [run: "tox -e ${{ matrix.python }}"]
  gpu:
    needs: build
    if: vars.GPU == 'true'
    runs-on: [self-hosted, gpu]
    steps: [run: make gpu]
  end:
    needs: [lint, build, test, gpu]
    if: always()
    runs-on: ubuntu-latest
    steps: [run: make report]
  deploy:
    needs: end
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    steps: [run: make deploy]
