# Durations and Retry-After.
times_sources = \
	src/times/duration.c \
	src/times/duration.h \
	src/times/http_date.c \
	src/times/http_date.h \
	src/times/retry_after.c \
	src/times/retry_after.h
