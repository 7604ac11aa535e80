"""The Python side of perflab's worker. It runs statements; planning, timing and checking are in C.

It needs only the standard library, and is no interface for users.
"""
