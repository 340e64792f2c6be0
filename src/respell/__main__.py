from respell.commands.main import main

main()
