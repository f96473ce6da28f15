from tablewarden.service.cli import main

main()
