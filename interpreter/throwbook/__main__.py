"""Starts the command. It imports nothing until Ctrl+C can be caught."""


def main() -> None:
    try:
        from throwbook.cli.main import run

        run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
