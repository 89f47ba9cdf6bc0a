"""Starts the command. It imports nothing until Ctrl+C can be caught."""


def main() -> None:
    try:
        import gc

        # Most commands end before a search for garbage could pay, and so does every one at its exit.
        gc.set_threshold(200_000, 20, 20)
        from throwbook.cli.main import run

        try:
            run()
        finally:
            gc.freeze()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
