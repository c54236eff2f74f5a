# Saving a table to a file, and making one from that.
saved_sources = \
	src/saved/item.c \
	src/saved/item.h \
	src/saved/restore.c \
	src/saved/restore.h \
	src/saved/save.c \
	src/saved/save.h \
	src/saved/state.c \
	src/saved/state.h
