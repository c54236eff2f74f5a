# What keys, rules and times all need to read text.
text_sources = \
	src/text/span.c \
	src/text/span.h \
	src/text/utf16.c \
	src/text/utf16.h
