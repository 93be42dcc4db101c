name: Compose

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  quiz:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - name: Free disk space for the embedding image
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Build and start
        run: |
          deploy/write-env
          docker compose --profile tools build
          docker compose up --detach --wait
      - name: Import the starter menu
        run: docker compose run --rm -T --volume "$PWD/cli/plateclick:/menu:ro" cli import /menu/starter_menu.jsonl
      - name: Take a quiz
        run: env "$(grep ^PLATECLICK_API_KEY .env)" python3 deploy/try_quiz.py
      - name: Back up, restore to new volumes, and take another quiz
        run: |
          docker compose run --rm -T cli backup - > backup.zip
          docker compose down --volumes
          docker compose up --detach --wait
          docker compose run --rm -T cli restore - < backup.zip
          env "$(grep ^PLATECLICK_API_KEY .env)" python3 deploy/try_quiz.py
      - name: Print the logs
        if: failure()
        run: docker compose logs
