from throwbook.cli.main import main

main()
