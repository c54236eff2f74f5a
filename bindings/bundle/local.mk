# The library with its dependencies inside, for the wheel and the jar that work alone.
