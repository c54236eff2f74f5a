# What a site's answer asks of its client.
answer_sources = \
	src/answer/announcement.c \
	src/answer/announcement.h \
	src/answer/answer.c \
	src/answer/answer.h
