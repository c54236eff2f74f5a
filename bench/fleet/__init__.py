# SPDX-License-Identifier: MIT
"""A mixed fleet of crawlers against sites on loopback, which keep the score. See docs/fleet.md."""
