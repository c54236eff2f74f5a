# From targets to keys, and from keys to nodes.
keys_sources = \
	src/keys/address.c \
	src/keys/address.h \
	src/keys/domain.c \
	src/keys/domain.h \
	src/keys/host.c \
	src/keys/host.h \
	src/keys/plain_host.h \
	src/keys/shard.c \
	src/keys/shard.h \
	src/keys/sites.c \
	src/keys/sites.h \
	src/keys/suffix_source.c \
	src/keys/suffix_source.h \
	src/keys/suffixes.c \
	src/keys/suffixes.h
