from .harbour import main

main()
