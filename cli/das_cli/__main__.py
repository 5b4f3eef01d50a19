from das_cli.main import run

run()
