noinst_HEADERS = plugins/common/cpu_library.h plugins/common/cuda_library.h \
	plugins/common/extended.h plugins/common/instructions.cuh plugins/common/shares.h

UNIT_TESTS += tests/unit/test_extended tests/unit/test_shares
