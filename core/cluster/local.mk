libcore_a_SOURCES += core/cluster/shards.c
