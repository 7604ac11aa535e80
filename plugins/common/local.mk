noinst_HEADERS = plugins/common/shares.h

UNIT_TESTS += tests/unit/test_shares
