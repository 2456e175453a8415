"""Handing out assignments in nbgrader's format, and grading them.
Students' notebooks import `checks`, so this file imports nothing."""
