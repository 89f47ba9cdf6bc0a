"""Starts the command. It imports nothing until Ctrl+C can be caught."""


def main() -> None:
    try:
        import gc
        import os

        # Most commands end before a search for garbage could pay.
        gc.set_threshold(200_000, 20, 20)
        from throwbook.cli.main import run

        run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except SystemExit as ending:
        if isinstance(ending.code, int):
            # Every file is closed and every stream flushed. Taking the modules apart would add a twentieth to a roll.
            os._exit(ending.code)
        raise


if __name__ == "__main__":
    main()
