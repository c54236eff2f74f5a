# SPDX-License-Identifier: MIT
"""Any program, with a permit for each request on the wire. It is a command, and has no API.

    python3 -m domlock.proxy -- wget -r https://example.com/
"""
