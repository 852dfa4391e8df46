from pd_arena.cli.main import main

if __name__ == "__main__":
    main()
