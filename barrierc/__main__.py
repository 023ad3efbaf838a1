"""`python -m barrierc`."""

from barrierc.cli.main import main

main()
