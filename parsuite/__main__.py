from parsuite.cli.main import run

run()
