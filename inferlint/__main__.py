"""`python -m inferlint`."""

from inferlint.cli import main

if __name__ == "__main__":
    main()
