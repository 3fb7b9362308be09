from hall_toolkit.cli import main

main()
