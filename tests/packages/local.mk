# The packages, installed where no other domlock is.
